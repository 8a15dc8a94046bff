package driver

import "github.com/stormhost/stormhost/multilang"

// A ledger is what the component has answered, and what it still owes.
type ledger struct {
	nextID    int64
	pid       *multilang.Message
	finished  map[string]multilang.Command
	owed      int  // syncs
	replies   int  // task ids written
	commanded bool // it is a spout
	closed    bool // its cleanup is done

	previous multilang.Command
	doubtful bool // the previous message was a bolt's sync straight after an error
	suspect  bool // a spout's sync came straight after an error, so it may be exiting
	hardy    bool // the spout has been seen to outlive that
}

// hear enters a message in the ledger, and answers it if the child waits for that.
func (d *Driver) hear(m *multilang.Message) {
	l := &d.ledger
	afterError, afterDoubt := l.previous == multilang.Error, l.doubtful
	l.previous, l.doubtful = m.Command, false
	switch m.Command {
	case "":
		if l.pid == nil {
			l.pid = m
		}
	case multilang.Ack, multilang.Fail:
		if id := m.ID.String(); l.finished[id] == "" {
			l.finished[id] = m.Command
		}
		if afterDoubt && m.Command == multilang.Fail {
			l.owed++ // It was pystorm's, so the first heartbeat is still to be answered.
		}
	case multilang.Sync:
		if l.owed == 0 {
			return
		}
		l.owed--
		l.suspect = afterError && l.commanded && !l.hardy
		// pystorm reports an exception as error, sync and fail, so this sync may
		// answer no heartbeat. Another one makes sure.
		if l.doubtful = afterError && !l.commanded; l.doubtful {
			d.Heartbeat()
		}
	case multilang.Closed:
		l.closed = true
	case multilang.Emit:
		if m.WantsTaskIDs() {
			l.replies++
			d.write(multilang.AppendTaskIDs(nil, d.Receivers(m)))
		}
	}
}

package conformance

import (
	"cmp"
	"errors"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

// A witness is what the watches know of one child's past.
type witness struct {
	outputs  map[string][]string
	inputs   map[string]*delivery // by id
	pid      int                  // 0 until it has sent one
	ticked   bool                 // it has had a tick, on which it may emit with no input to anchor to
	emits    int
	last     *multilang.Message
	lastSent string // other than task ids
}

// A delivery is a tuple, tick or heartbeat that a bolt was sent.
type delivery struct {
	frame    string
	stream   string
	finished bool
}

// A sighting is something that the child wrote, as the watches see it.
type sighting struct {
	driver.Frame
	*witness
	command multilang.Command
	members map[string]multilang.Value // without the nulls; nil unless it is a JSON object
}

// A verdict is what a watch makes of a sighting.
type verdict int

const (
	irrelevant verdict = iota
	kept
	broken
)

func keeps(ok bool) verdict {
	if ok {
		return kept
	}
	return broken
}

// on makes a watch of a rule about one command.
func on(command multilang.Command, ok func(*sighting) bool) func(*sighting) verdict {
	return func(v *sighting) verdict {
		if v.command != command {
			return irrelevant
		}
		return keeps(ok(v))
	}
}

// is reports whether a member is absent or of the given kind.
func (v *sighting) is(key string, kind multilang.Kind) bool {
	return v.members[key] == nil || v.members[key].Kind() == kind
}

// shownSent is how many of the frames that a probe sent are reported.
const shownSent = 4

func (s *suite) observe(c *child, frame driver.Frame) {
	if frame.Sent {
		c.noteSent(frame.Text)
		if len(s.running.sent) < shownSent {
			s.running.sent = append(s.running.sent, driver.Show(frame.Text))
		}
		return
	}
	v := &sighting{Frame: frame, witness: &c.witness}
	if value, err := multilang.Parse([]byte(frame.Text)); err == nil && value.Kind() == multilang.Object {
		v.members = map[string]multilang.Value{}
		for key, member := range value.Members() {
			if member.Kind() != multilang.Null {
				v.members[key.String()] = member
			}
		}
		v.command = multilang.Command(v.members["command"].String())
	}
	if !c.unjudged && c.derailed == "" {
		s.judge(c, v)
	}
	c.noteReceived(frame.Message)
}

// judge shows a sighting to each watch, which keeps the first fault that it sees.
func (s *suite) judge(c *child, v *sighting) {
	for i := range s.cases {
		watch := &s.cases[i]
		if watch.watch == nil || watch.name == c.excused {
			continue
		}
		switch known := s.outcomes[watch.name]; watch.watch(v) {
		case kept:
			if known == nil {
				s.outcomes[watch.name] = &outcome{}
			}
		case broken:
			if known == nil || known.err == nil {
				s.outcomes[watch.name] = &outcome{err: errors.New(v.got()), probe: s.running.probe, sent: v.cause()}
			}
			if watch.derails || (v.Err != nil && watch.Severity == Fail) {
				c.derailed = watch.ID
				c.abort()
			}
		}
	}
}

func (v *sighting) got() string {
	if frameErr := new(multilang.FrameError); errors.As(v.Err, &frameErr) {
		return driver.Show(v.Text) + "\n" + frameErr.Err.Error()
	}
	return driver.Show(v.Text)
}

// cause returns the frame that the child was most likely answering.
func (v *sighting) cause() []string {
	if input := v.inputs[v.members["id"].String()]; input != nil {
		return []string{driver.Show(input.frame)}
	}
	return []string{driver.Show(v.lastSent)}
}

func (w *witness) noteSent(frame string) {
	var in multilang.Input
	if frame[0] == '[' {
		return
	}
	w.lastSent = frame
	if in.Parse([]byte(frame)) == nil && in.Tuple != nil {
		w.inputs[in.ID.String()] = &delivery{frame: frame, stream: in.Stream}
		w.ticked = w.ticked || in.Stream == multilang.TickStream
	}
}

func (w *witness) noteReceived(m *multilang.Message) {
	if m == nil {
		return
	}
	w.last, w.pid = m, cmp.Or(w.pid, m.Pid)
	if m.Command == multilang.Emit {
		w.emits++
	}
	if input := w.inputs[m.ID.String()]; input != nil && (m.Command == multilang.Ack || m.Command == multilang.Fail) {
		input.finished = true
	}
}

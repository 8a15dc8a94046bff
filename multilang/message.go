package multilang

import (
	"errors"
	"strconv"
)

// Levels of a log message.
const (
	LevelTrace = iota
	LevelDebug
	LevelInfo
	LevelWarn
	LevelError
)

// A Message is a frame from a child to its host: the pid frame, which has no
// Command, or a command with the fields that belong to it.
type Message struct {
	Command Command

	Pid       int
	Extension *Extension // in the pid frame: the child accepts stormhost's extension

	ID        Value   // of an ack, a fail or a spout's emit
	Tuple     Value   // an emit's values, as an array
	Len       int     // how many values Tuple holds; set by Parse
	Stream    string  // empty means DefaultStream
	Task      int     // the receiver of a direct emit; otherwise 0
	Anchors   []Value // ids of a bolt's inputs
	NoTaskIDs bool    // the emit has "need_task_ids": false

	Text  string // of a log, error or output frame
	Level int    // of a log frame

	Name   string // of a metric
	Params Value

	Idle bool // in a sync, under the extension: only more input can make the bolt act
}

// Extension is what a child that accepts stormhost's extension says of itself.
type Extension struct {
	Cleanup bool `json:"cleanup"` // it has a cleanup hook
}

// WantsTaskIDs reports whether the child waits for a reply to this message.
func (m *Message) WantsTaskIDs() bool { return m.Command == Emit && m.Task == 0 && !m.NoTaskIDs }

// Parse replaces m with the message in frame, whose memory its raw values
// share. Unknown members are ignored, and null means absent.
func (m *Message) Parse(frame []byte) error {
	stream := m.Stream
	*m = Message{Anchors: m.Anchors[:0], Level: LevelInfo}
	f := fields{src: frame}
	err := f.each(func(key, value Value) {
		switch string(key) {
		case "command":
			m.Command = f.command(key, value)
		case "tuple":
			if f.is(Array, key, value) {
				m.Tuple, m.Len = value, f.items
			}
		case "id":
			m.ID = value
		case "anchors":
			m.Anchors = appendItems(m.Anchors, value)
		case "need_task_ids":
			m.NoTaskIDs = value[0] == 'f'
		case "stream":
			m.Stream = f.name(key, value, stream)
		case "task":
			m.Task = f.integer(key, value)
		case "pid":
			m.Pid = f.integer(key, value)
		default:
			m.setRare(key, value)
		}
	})
	switch {
	case err != nil:
		return err
	case m.Command == "" && m.Pid == 0:
		return errors.New(`the frame has neither "command" nor "pid"`)
	case m.Command == Emit && m.Tuple == nil:
		m.Tuple = Value("[]") // Some adapters leave out what is empty.
	}
	return nil
}

func (m *Message) setRare(key, value Value) {
	switch string(key) {
	case "msg":
		m.Text = value.String()
	case "level":
		if n, ok := value.Int(); ok && n >= LevelTrace && n <= LevelError {
			m.Level = int(n)
		}
	case "name":
		m.Name = value.String()
	case "params":
		m.Params = value
	case "idle":
		m.Idle = value[0] == 't'
	case extensionKey:
		m.Extension = new(Extension)
		if value.Unmarshal(m.Extension) != nil {
			m.Extension = nil
		}
	}
}

// Append appends m as a frame.
func (m *Message) Append(dst []byte) []byte {
	if m.Command == "" {
		dst = strconv.AppendInt(append(dst, `{"pid":`...), int64(m.Pid), 10)
		if m.Extension != nil {
			extension, _ := Encode(m.Extension)
			dst = appendMember(dst, extensionKey, extension)
		}
		return append(dst, "}"+frameEnd...)
	}
	dst = appendMember(appendCommand(dst, m.Command), "id", m.ID)
	switch m.Command {
	case Emit:
		dst = m.appendEmit(dst)
	case Log:
		dst = appendInt(appendName(appendKey(dst, "msg"), m.Text), "level", m.Level)
	case Error, Output:
		dst = appendName(appendKey(dst, "msg"), m.Text)
	case Metrics:
		dst = appendMember(appendName(appendKey(dst, "name"), m.Name), "params", m.Params)
	case Sync:
		if m.Idle {
			dst = append(dst, `,"idle":true`...)
		}
	}
	return append(dst, "}"+frameEnd...)
}

func (m *Message) appendEmit(dst []byte) []byte {
	if m.Stream != "" && m.Stream != DefaultStream {
		dst = appendName(appendKey(dst, "stream"), m.Stream)
	}
	if m.Task != 0 {
		dst = appendInt(dst, "task", m.Task)
	}
	if len(m.Anchors) > 0 {
		dst = appendList(appendKey(dst, "anchors"), m.Anchors)
	}
	if m.NoTaskIDs {
		dst = append(dst, `,"need_task_ids":false`...)
	}
	return appendMember(dst, "tuple", m.Tuple)
}

package multilang

import (
	"bytes"
	"errors"
	"strconv"
)

// An Input is a frame from a host to its child, after the handshake. It is a
// command if Command is set, a tuple if Tuple is, and otherwise task ids.
type Input struct {
	Command Command
	ID      Value   // of a tuple, or of the tuple that a spout's ack or fail is about
	IDs     []Value // under the extension: several acks or fails in one command
	Count   int     // under the extension: how many tuples a next may emit

	Component string
	Stream    string
	Task      int
	Tuple     Value // the values, as an array

	TaskIDs []int
}

// Heartbeat returns the tuple that a bolt must answer with a sync.
func Heartbeat(id Value) Input {
	return Input{ID: id, Component: SystemComponent, Stream: HeartbeatStream, Task: SystemTask, Tuple: Value("[]")}
}

// Tick returns a tick tuple for a period in seconds.
func Tick(id Value, seconds int) Input {
	period := Value("[" + strconv.Itoa(seconds) + "]")
	return Input{ID: id, Component: SystemComponent, Stream: TickStream, Task: SystemTask, Tuple: period}
}

// IsHeartbeat reports whether in is a heartbeat.
func (in *Input) IsHeartbeat() bool { return in.Task == SystemTask && in.Stream == HeartbeatStream }

// Parse replaces in with the input in frame, whose memory its raw values share.
func (in *Input) Parse(frame []byte) error {
	component, stream := in.Component, in.Stream
	*in = Input{IDs: in.IDs[:0]}
	if bytes.HasPrefix(frame, []byte("[")) {
		return Value(frame).Unmarshal(&in.TaskIDs)
	}
	f := fields{src: frame}
	err := f.each(func(key, value Value) {
		switch string(key) {
		case "command":
			in.Command = f.command(key, value)
		case "id":
			in.ID = value
		case "ids":
			in.IDs = appendItems(in.IDs, value)
		case "count":
			in.Count = f.integer(key, value)
		case "comp":
			in.Component = f.name(key, value, component)
		case "stream":
			in.Stream = f.name(key, value, stream)
		case "task":
			in.Task = f.integer(key, value)
		case "tuple":
			if f.is(Array, key, value) {
				in.Tuple = value
			}
		}
	})
	if err == nil && in.Command == "" && in.Tuple == nil {
		return errors.New(`the frame has neither "command" nor "tuple"`)
	}
	return err
}

// Append appends in as a frame.
func (in *Input) Append(dst []byte) []byte {
	switch {
	case in.Command != "":
		return in.appendCommand(dst)
	case in.Tuple != nil:
		return NewSender(in.Component, in.Stream, in.Task).AppendTuple(dst, in.ID, in.Tuple)
	default:
		return AppendTaskIDs(dst, in.TaskIDs)
	}
}

func (in *Input) appendCommand(dst []byte) []byte {
	dst = appendCommand(dst, in.Command)
	switch {
	case len(in.IDs) > 0:
		dst = appendList(appendKey(dst, "ids"), in.IDs)
	case in.Count > 0:
		dst = appendInt(dst, "count", in.Count)
	case in.ID != nil:
		dst = appendMember(dst, "id", in.ID)
	default:
		dst = append(dst, `,"id":""`...) // as Storm writes it
	}
	return append(dst, "}"+frameEnd...)
}

// AppendTaskIDs appends the reply to an emit.
func AppendTaskIDs(dst []byte, tasks []int) []byte {
	dst = append(dst, '[')
	for i, task := range tasks {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendInt(dst, int64(task), 10)
	}
	return append(dst, "]"+frameEnd...)
}

// A Sender writes tuple frames from one task on one stream. It encodes the part
// that they share once.
type Sender struct{ members []byte }

// NewSender returns the Sender for a task's stream.
func NewSender(component, stream string, task int) Sender {
	members := appendName(appendKey(nil, "comp"), component)
	members = appendName(appendKey(members, "stream"), stream)
	return Sender{appendKey(appendInt(members, "task", task), "tuple")}
}

// AppendTuple appends the frame of a tuple whose values are an array.
func (s Sender) AppendTuple(dst []byte, id, values Value) []byte {
	dst = append(appendASCII(append(dst, `{"id":`...), id), s.members...)
	return append(appendASCII(dst, values), "}"+frameEnd...)
}

package multilang

import (
	"errors"
	"fmt"
)

// extensionKey names the extension in the handshake and in the pid frame.
const extensionKey = "stormhost"

// A Handshake is the first frame that a host writes.
type Handshake struct {
	PidDir    string         // where the child creates a file named after its pid
	Conf      map[string]any // Storm's flat config
	Context   Context
	Extension bool // the host offers stormhost's extension
}

// A Context tells a task where it stands in its topology. Storm sends every
// member, so a host leaves none nil.
type Context struct {
	TaskID       int                            `json:"taskid"`
	ComponentID  string                         `json:"componentid"`
	Tasks        map[int]string                 `json:"task->component"`
	Streams      []string                       `json:"streams"`
	OutputFields map[string][]string            `json:"stream->outputfields"`
	Targets      map[string]map[string]Grouping `json:"stream->target->grouping"`
	Sources      map[string]map[string]Grouping `json:"source->stream->grouping"`
	SourceFields map[string]map[string][]string `json:"source->stream->fields"`
}

// A Grouping is a subscription as the handshake describes it. Only the type
// FIELDS has Fields; with none it is a global grouping.
type Grouping struct {
	Type   string   `json:"type"`
	Fields []string `json:"fields"`
}

// MarshalJSON writes "fields" exactly where Storm does.
func (g Grouping) MarshalJSON() ([]byte, error) {
	members := map[string]any{"type": g.Type}
	if g.Type == "FIELDS" {
		members["fields"] = append([]string{}, g.Fields...)
	}
	return Encode(members)
}

// Append appends h as a frame. It fails if Conf holds what JSON cannot.
func (h *Handshake) Append(dst []byte) ([]byte, error) {
	members := map[string]any{"pidDir": h.PidDir, "conf": h.Conf, "context": h.Context}
	if h.Extension {
		members[extensionKey] = 1
	}
	text, err := Encode(members)
	if err != nil {
		return dst, fmt.Errorf("writing the handshake: %w", err)
	}
	return append(appendASCII(dst, text), frameEnd...), nil
}

// Parse replaces h with the handshake in frame. Conf's values have the types
// of [Value.Decode].
func (h *Handshake) Parse(frame []byte) error {
	*h = Handshake{}
	f := fields{src: frame}
	var contextErr error
	err := f.each(func(key, value Value) {
		switch string(key) {
		case "pidDir":
			h.PidDir = f.name(key, value, "")
		case "conf":
			h.Conf, _ = value.Decode().(map[string]any)
		case "context":
			contextErr = value.Unmarshal(&h.Context)
		case extensionKey:
			h.Extension = true
		}
	})
	if err = errors.Join(err, contextErr); err != nil {
		return fmt.Errorf("reading the handshake: %w", err)
	}
	if h.PidDir == "" {
		return errors.New(`reading the handshake: the first frame has no "pidDir"`)
	}
	return nil
}

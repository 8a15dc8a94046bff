package driver

import (
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// Limits on what a Driver keeps.
const (
	maxUntaken      = 200_000 // frames between two calls of Take
	maxUntakenBytes = 160 << 20
	traceLength     = 12  // frames
	shownLength     = 240 // bytes of a frame
)

// A Frame is a frame in either direction, or stray text from the component.
type Frame struct {
	Sent bool   // by the driver
	Text string // as written, without the "end" line

	// At most one of these is set, and only for what the component wrote.
	Message *multilang.Message
	Stray   bool  // the text belongs to no message
	Err     error // the frame was meant as a message but cannot be read
}

// String returns the frame on one short line, after ">" if it was sent, "<" if
// it was received, and "?" if it is stray text.
func (f Frame) String() string {
	mark := "< "
	if f.Sent {
		mark = "> "
	} else if f.Stray {
		mark = "? "
	}
	return mark + Show(f.Text)
}

// Show returns the text of a frame on one short line, fit for a terminal.
func Show(frame string) string {
	return text.EscapeLine(text.Clip(strings.TrimSpace(frame), shownLength))
}

// Format returns frames one to a line.
func Format(frames []Frame) string {
	lines := make([]string, len(frames))
	for i, frame := range frames {
		lines[i] = frame.String()
	}
	return strings.Join(lines, "\n")
}

// Messages returns the messages among frames that have the given command.
func Messages(frames []Frame, command multilang.Command) []*multilang.Message {
	var messages []*multilang.Message
	for _, frame := range frames {
		if frame.Message != nil && frame.Message.Command == command {
			messages = append(messages, frame.Message)
		}
	}
	return messages
}

type record struct {
	untaken  []Frame
	bytes    int // in untaken
	trace    []Frame
	reported string
}

// Take returns the frames, in both directions, since it was last called.
func (d *Driver) Take() []Frame {
	frames := d.record.untaken
	d.record.untaken, d.record.bytes = nil, 0
	return frames
}

// Trace returns the last few frames, whether taken or not.
func (d *Driver) Trace() []Frame { return slices.Clone(d.record.trace) }

func (d *Driver) note(frame Frame) {
	r := &d.record
	r.untaken, r.bytes = append(r.untaken, frame), r.bytes+len(frame.Text)
	r.trace = append(r.trace[max(len(r.trace)+1-traceLength, 0):], frame)
	if m := frame.Message; m != nil && m.Command == multilang.Error {
		r.reported = m.Text
	} else if m != nil && m.Command == multilang.Ack {
		r.reported = ""
	}
	if d.Observe != nil {
		d.Observe(frame)
	}
}

func (r *record) check() error {
	if Floods(len(r.untaken), r.bytes) {
		return ErrFlood
	}
	return nil
}

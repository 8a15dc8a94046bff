package runtime

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A child that stays inside next hears no acks. So that memory stays bounded and
// it still gets them if it comes out, those beyond maxAcks wait in a file.
const (
	maxAcks    = 32_768
	spillBytes = 1 << 30
)

// A mailbox holds the results that a spout has yet to hear, under its lock.
type mailbox struct {
	acks, spare []topology.Result
	fails       []*root
	told        *root // the fail of the last turn
	spill       *spill
}

// post leaves an ack for the spout.
func (s *spout) post(id any) {
	m := &s.mailbox
	if raw, ok := id.(multilang.Value); !ok || len(m.acks) < maxAcks {
		m.acks = append(m.acks, topology.Result{ID: id})
	} else if err := m.overflow(raw); err != nil && s.firstOf("spill") {
		s.run.log.Warn(fmt.Sprintf("%s stays inside next and takes no acks, so further ones are dropped: %v", s, err))
	}
	s.nudge()
}

// collect returns the acks, and after them one fail if there is any.
func (m *mailbox) collect() (results []topology.Result, failed bool, err error) {
	clear(m.spare)
	results, m.acks, m.told = m.acks, m.spare[:0], nil
	if m.spill != nil && len(results) == 0 {
		if results, err = m.spill.read(results); len(results) == 0 || err != nil {
			m.dropSpill()
		}
	}
	if len(m.fails) > 0 {
		r := m.fails[0]
		m.fails[0], m.fails = nil, m.fails[1:]
		results, failed, m.told = append(results, topology.Result{ID: r.id, Err: r.rare.failure.cause}), true, r
	}
	m.spare = results
	return results, failed, err
}

// clear empties the mailbox, and returns the fails that the spout was to act on.
func (m *mailbox) clear() (unheard []*root) {
	for _, r := range append([]*root{m.told}, m.fails...) {
		if r != nil && !r.replay {
			unheard = append(unheard, r)
		}
	}
	m.dropSpill()
	*m = mailbox{}
	return unheard
}

// A spill is a queue of ids, a line each, in a file that has no name.
type spill struct {
	file         *os.File
	writer       *bufio.Writer
	size, offset int64
}

func (m *mailbox) overflow(id multilang.Value) error {
	if m.spill == nil {
		file, err := os.CreateTemp("", "stormhost-acks-")
		if err != nil {
			return err
		}
		_ = os.Remove(file.Name())
		m.spill = &spill{file: file, writer: bufio.NewWriter(file)}
	}
	s := m.spill
	if s.size >= spillBytes {
		return fmt.Errorf("they fill %d MiB", spillBytes>>20)
	}
	s.size += int64(len(id)) + 1
	_, _ = s.writer.Write(id) // The error comes again below.
	return s.writer.WriteByte('\n')
}

func (s *spill) read(results []topology.Result) ([]topology.Result, error) {
	if err := s.writer.Flush(); err != nil {
		return results, fmt.Errorf("saving a spout's acks: %w", err)
	}
	for lines := bufio.NewReader(io.NewSectionReader(s.file, s.offset, s.size-s.offset)); len(results) < maxAcks; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return results, fmt.Errorf("reading back a spout's acks: %w", err)
		}
		s.offset += int64(len(line))
		results = append(results, topology.Result{ID: multilang.Value(bytes.TrimSuffix(line, []byte("\n")))})
	}
	return results, nil
}

func (m *mailbox) dropSpill() {
	if m.spill != nil {
		_ = m.spill.file.Close()
		m.spill = nil
	}
}

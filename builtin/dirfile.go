package builtin

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A dirFile is the id of each of its tuples.
type dirFile struct {
	*feed
	path      string
	pending   int  // tuples not yet acked
	read      bool // to its end
	abandoned bool // a line was lost, so the file must stay
	restUntil time.Time
}

// next spares a file that had nothing from being asked again for each other file.
func (f *dirFile) next() (multilang.Value, error) {
	if !f.restUntil.IsZero() && time.Now().Before(f.restUntil) {
		return nil, nil
	}
	tuple, err := f.feed.next()
	if f.restUntil = (time.Time{}); tuple == nil {
		f.restUntil = time.Now().Add(patience / 2)
	}
	return tuple, err
}

// ended takes a file whose feed has ended with err.
func (s *dirSpout) ended(f *dirFile, err error) {
	f.close()
	switch {
	case f.abandoned:
	case errors.Is(err, io.EOF):
		f.read = true
		s.finish(f)
	case errors.Is(err, errTruncated):
		s.again(f)
	default:
		f.abandoned = true
		s.leave(f.path, err)
	}
}

func (s *dirSpout) Ack(id any) error {
	f := id.(*dirFile)
	f.pending--
	s.finish(f)
	return nil
}

func (s *dirSpout) Abandon(id any, cause error) error {
	if f := id.(*dirFile); !f.abandoned {
		f.abandoned = true
		s.leave(f.path, fmt.Errorf("a line kept failing, and there is no --dead-letters file to save it in: %w", cause))
	}
	return nil
}

// finish renames a file if nothing more is to come of it.
func (s *dirSpout) finish(f *dirFile) {
	if !f.read || f.pending > 0 || f.abandoned {
		return
	}
	renamed, err := renameIfSame(f.path, f.path+doneMark+strconv.FormatInt(time.Now().UnixMilli(), 10), f.info)
	if err == nil && !renamed {
		s.again(f)
		return
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.leave(f.path, err)
		return
	}
	delete(s.claimed, f.path)
	if s.renamed++; !s.options.follows() {
		s.out.Metric(topology.MetricProgressDone, float64(s.renamed+s.left))
	}
}

// renameIfSame renames a file unless it has changed. It looks again afterwards,
// since a writer may replace the file at any moment.
func renameIfSame(from, to string, known fs.FileInfo) (renamed bool, err error) {
	if now, err := os.Stat(from); err != nil || !sameState(now, known) {
		return false, err
	}
	if err := os.Rename(from, to); err != nil {
		return false, err
	}
	if now, err := os.Stat(to); err == nil && !sameState(now, known) {
		return false, os.Rename(to, from)
	}
	return true, nil
}

// again queues a file that has changed in what was already read of it.
func (s *dirSpout) again(f *dirFile) {
	s.format.log.Warn("the file has changed since it was read; it will be read again from its start", "file", f.name)
	s.queue = append(s.queue, f.path)
}

// leave gives up on a path for the rest of the run.
func (s *dirSpout) leave(path string, cause error) {
	s.claimed[path] = true
	s.left++
	s.format.log.Error(fmt.Sprintf("leaving %s as it is: %v", text.EscapeLine(path), cause))
}

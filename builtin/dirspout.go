package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

// maxGrowing is how many incomplete files are read at once. Further ones wait,
// but complete files pass them.
const maxGrowing = 64

// A dirSpout takes each file from queued through active to finish.
type dirSpout struct {
	reader
	options *Dir
	ctx     context.Context // ends when the run is killed
	out     topology.Emitter
	clock   scanClock

	claimed  map[string]bool // paths that a scan must not queue
	queue    []string
	deferred []string // incomplete files for which there was no room
	active   ring[*dirFile]

	renamed, left int
}

func (s *dirSpout) Open(ctx context.Context, _ *topology.Info, out topology.Emitter) error {
	s.ctx, s.out, s.claimed = ctx, out, map[string]bool{}
	if err := s.options.check(); err != nil {
		return err
	}
	err := s.clock.run(s.scan)
	if !s.options.follows() {
		out.Metric(topology.MetricProgressTotal, float64(len(s.queue)))
	}
	return err
}

func (s *dirSpout) scan() error {
	s.options.walk(func(path string, err error) {
		switch {
		case s.claimed[path] || errors.Is(err, fs.ErrNotExist):
		case err != nil:
			s.leave(path, err)
		default:
			s.claimed[path] = true
			s.queue = append(s.queue, path)
		}
	})
	return nil
}

func (s *dirSpout) Next(ctx context.Context, out topology.Emitter) error {
	if ok, err := s.ready(ctx); !ok || err != nil {
		return err
	}
	for start := time.Now(); ; {
		f, tuple, err := s.active.next()
		switch {
		case tuple != nil:
			if err := s.emit(out, tuple, f); err != nil {
				f.abandoned = true
				return err
			}
			f.pending++
			return nil
		case err != nil:
			s.ended(f, err)
		case len(s.queue) > 0:
			s.start(s.queue[0])
			s.queue = s.queue[1:]
		default:
			return s.idle(ctx)
		}
		if time.Since(start) > patience {
			return nil
		}
	}
}

// idle looks for more to do, once every file that was found has been tried.
func (s *dirSpout) idle(ctx context.Context) error {
	s.queue, s.deferred = s.deferred, nil
	retries := len(s.queue)
	if s.options.follows() {
		if err := s.clock.run(s.scan); err != nil || len(s.queue) > retries {
			return err
		}
	} else if retries == 0 && len(s.active.feeds) == 0 {
		return io.EOF
	}
	return s.rest(ctx, patience)
}

func (s *dirSpout) start(path string) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		delete(s.claimed, path)
		return
	}
	feed, err := s.open(path)
	if err != nil {
		s.leave(path, err)
		return
	}
	feed.complete = func() bool { return feed.settled(s.options.settle()) }
	if len(s.active.feeds) >= maxGrowing && !feed.complete() {
		feed.close()
		s.deferred = append(s.deferred, path)
		return
	}
	s.active.current = len(s.active.feeds)
	s.active.feeds = append(s.active.feeds, &dirFile{feed: feed, path: path})
}

// Close gives files whose lines are all acked the time to prove complete, which
// spares the next run from reading them again.
func (s *dirSpout) Close() error {
	limit := time.Now().Add(min(s.options.settle(), defaultSettle) + patience)
	for _, f := range s.active.feeds {
		s.await(f, limit)
		f.close()
	}
	if s.left > 0 {
		// Returned, this would be reported as a failed cleanup.
		s.task.Finish(fmt.Errorf("%s under %s could not be finished; see the errors above", text.Count(s.left, "file"), s.options.root()))
	}
	return nil
}

func (s *dirSpout) await(f *dirFile, limit time.Time) {
	for f.pending == 0 && !f.abandoned {
		tuple, err := f.feed.next()
		if errors.Is(err, io.EOF) {
			s.ended(f, err)
		}
		if tuple != nil || err != nil || time.Now().After(limit) || f.hasWriter() || sleep(s.ctx, patience) != nil {
			return
		}
	}
}

package builtin

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// defaultSettle is how long a file must stay unchanged to count as complete.
const defaultSettle = 2 * time.Second

// A follower reads files as they grow. It knows them by inode, so one that is
// renamed is read to its end, and never again under its new name.
type follower struct {
	reader
	options *Lines
	clock   scanClock
	scanned time.Time
	denied  map[string]bool // at the last scan
	known   map[inode]*followed
	active  ring[*followed]
}

type inode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{device: uint64(stat.Dev), number: stat.Ino} //nolint:unconvert // Dev's type varies.
}

type followed struct {
	*feed
	lastMatched time.Time // when a scan last found it
	ended       bool
}

func (s *follower) Open(_ context.Context, info *topology.Info, _ topology.Emitter) error {
	s.known = map[inode]*followed{}
	if err := s.clock.run(s.scan); err != nil {
		return errors.Join(err, s.Close())
	}
	if len(s.known) == 0 {
		info.Log.Info("waiting for a file", "path", resolve(s.options.dir, s.options.Path))
	}
	return nil
}

func (s *follower) scan() error {
	paths, err := s.options.files()
	if err != nil {
		return err
	}
	now, denied := time.Now(), map[string]bool{}
	for _, path := range paths {
		switch err := s.follow(path, now); {
		case err == nil || errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, fs.ErrPermission) && !s.scanned.IsZero():
			// A log rotator makes the new file first, and then gives it its owner.
			if denied[path] = true; !s.denied[path] {
				s.format.log.Warn("no permission to read a new file; trying until there is", "file", path)
			}
		default:
			return err
		}
	}
	s.scanned, s.denied = now, denied
	maps.DeleteFunc(s.known, func(_ inode, f *followed) bool { return f.ended && s.gone(f) })
	return nil
}

// gone reports whether the path has stopped matching f, and not just for the
// moment of a rename.
func (s *follower) gone(f *followed) bool { return s.scanned.Sub(f.lastMatched) >= defaultSettle }

// follow starts to read a file, unless it is being read or was read as it is.
func (s *follower) follow(path string, now time.Time) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if f := s.known[inodeOf(info)]; f != nil && (!f.ended || sameState(f.info, info)) {
		f.lastMatched = now
		return nil
	}
	feed, err := s.open(path)
	if err != nil {
		return err
	}
	if !os.SameFile(feed.info, info) { // It was rotated just now; the next scan will see.
		feed.close()
		return nil
	}
	f := &followed{feed: feed, lastMatched: now}
	f.complete = func() bool { return (f.compressed || s.gone(f)) && f.settled(defaultSettle) }
	s.known[inodeOf(info)] = f
	s.active.feeds = append(s.active.feeds, f)
	s.active.current = 0 // What is left of a rotated file comes before its successor.
	return nil
}

func (s *follower) Next(ctx context.Context, out topology.Emitter) error {
	if err := s.clock.run(s.scan); err != nil {
		return err
	}
	if ok, err := s.ready(ctx); !ok || err != nil {
		return err
	}
	f, tuple, err := s.active.next()
	switch {
	case tuple != nil:
		return s.emit(out, tuple, s)
	case err == nil:
		return s.rest(ctx, patience)
	}
	f.close()
	f.ended = true
	switch {
	case errors.Is(err, errTruncated):
		s.format.log.Info("the file was truncated; reading it from its start", "file", f.name)
		delete(s.known, inodeOf(f.info))
		s.clock = scanClock{}
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (s *follower) Close() error {
	for _, f := range s.active.feeds {
		f.close()
	}
	return nil
}

package runtime

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/multilang"
)

// losses records what a run has lost or given up on.
type losses struct {
	run  *run
	file io.Writer // for dead letters; may be nil

	mu    sync.Mutex
	total LossError
}

// A letter is a dead letter as it is written.
type letter struct {
	Time      time.Time       `json:"time"`
	Component string          `json:"component"`
	Cause     string          `json:"cause"`
	Source    string          `json:"source"`
	Stream    string          `json:"stream"`
	Fields    []string        `json:"fields"`
	Attempts  int             `json:"attempts"`
	Tuple     multilang.Value `json:"tuple"`
}

// bury makes a dead letter of d itself, which ends its tree without a replay.
func (t *task) bury(d delivery, f *failure) {
	t.deadLetter(d, f, 1)
	d.tree.fail(&failure{at: f.at, cause: f.cause, buried: true})
}

// deadLetter saves a tuple that the host gives up on, or else logs it in full.
// It reports whether it was saved; if that fails, the run is aborted.
func (t *task) deadLetter(d delivery, f *failure, attempts int) (saved bool) {
	t.deadLetters.Add(1)
	line, _ := multilang.Encode(letter{ // Nothing in it can fail to encode.
		Time: time.Now(), Component: f.at.ID, Cause: f.cause.Error(), Source: d.source.Component,
		Stream: d.source.Stream, Fields: append([]string{}, d.source.Fields...), Attempts: attempts, Tuple: d.values,
	})
	l := &t.run.losses
	l.mu.Lock()
	l.total.DeadLetters++
	var err error
	if l.file != nil {
		_, err = l.file.Write(append(line, '\n'))
		saved = err == nil
	}
	if saved {
		l.total.Saved++
	}
	l.mu.Unlock()

	if !saved {
		t.run.log.Error("dead letter: " + string(line))
	} else if t.firstOf("dead letter") {
		t.run.log.Warn(fmt.Sprintf("saved a dead letter from %s, and will not list further ones: %s: %v", f.at, describe(d), f.cause))
	}
	l.check(err)
	return saved
}

// sync puts the dead letters on the disk, and reports whether that succeeded.
func (l *losses) sync() bool {
	file, ok := l.file.(interface{ Sync() error })
	if !ok {
		return true
	}
	err := file.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return true // A pipe or a terminal has no disk.
	}
	l.check(err)
	return err == nil
}

func (l *losses) check(err error) {
	if err != nil {
		l.run.abort(fmt.Errorf("cannot save a dead letter: %w", err))
	}
}

func (l *losses) state(component string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.total.State, component) {
		l.total.State = append(l.total.State, component)
	}
}

// err returns a [*LossError], or nil if nothing was lost.
func (l *losses) err(unfinished int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	total := l.total
	if total.Unfinished = unfinished; total.DeadLetters == 0 && unfinished == 0 && total.State == nil {
		return nil
	}
	return &total
}

package runtime

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
)

var (
	// ErrKilled is the error of a run that [Host.Kill] has ended.
	ErrKilled = errors.New("killed before the drain was complete")
	// ErrDrainTimeout is wrapped by the error of a run that passed [Host.DrainTimeout].
	ErrDrainTimeout = errors.New("the drain timed out")
)

// A LossError says what a run has lost or given up on.
type LossError struct {
	DeadLetters int64    // tuples that were given up on
	Saved       int64    // of those, how many went to [Host.DeadLetters]; the rest were logged
	Unfinished  int64    // tuples in flight when the run was cut short; none of them was acked
	State       []string // ids of the bolts whose state a restart has lost
}

func (e *LossError) Error() string {
	var parts []string
	if e.DeadLetters > 0 {
		where := "saved"
		if e.Saved < e.DeadLetters {
			where = "shown in the log; --dead-letters FILE or Host.DeadLetters saves them"
		}
		parts = append(parts, fmt.Sprintf("%s dead-lettered (%s)", text.Count(e.DeadLetters, "tuple"), where))
	}
	if e.Unfinished > 0 {
		parts = append(parts, text.Count(e.Unfinished, "tuple")+" left unfinished")
	}
	for _, id := range e.State {
		parts = append(parts, fmt.Sprintf("bolt %q lost its state in a restart, so results may be wrong", id))
	}
	return strings.Join(parts, "; ")
}

// A TimeoutError says that a bolt held a tuple for too long. It is the cause of
// that tuple's failure, and ends the run if the bolt has never acked.
type TimeoutError struct {
	Component string
	Task      int
	After     time.Duration // 0 if the input had ended and the bolt could do no more
}

func (e *TimeoutError) Error() string {
	if e.After == 0 {
		return fmt.Sprintf("timed out: bolt %q (task %d) still held the tuple when it had nothing left to do", e.Component, e.Task)
	}
	return fmt.Sprintf("timed out: bolt %q (task %d) held the tuple for %s", e.Component, e.Task, e.After)
}

// A FaultError ends a [Host.Strict] run at a breach of the protocol.
type FaultError struct {
	Component string
	Task      int
	Kind      string // such as "print", "ack", "anchor", "stream" or "values"
	Message   string
}

func (e *FaultError) Error() string { return e.Message + "; Storm would die of this" }

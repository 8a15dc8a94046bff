package testfile

import (
	"slices"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/multilang"
)

// do takes a step of a case.
func (t *trial) do(r rig.Rig, s *Step) (total rig.Outcome, err error) {
	a, err := s.action()
	if err != nil {
		return total, err
	}
	for range s.Next - 1 {
		outcome, err := r.Do(a)
		if total.Add(outcome); err != nil {
			return total, err
		}
	}
	a.Enough = func(o *rig.Outcome) bool {
		if s.Next > 1 {
			both := rig.Outcome{Emits: slices.Clip(total.Emits), Logs: slices.Clip(total.Logs)}
			both.Add(*o)
			o = &both
		}
		// With no expectation to go by, a bolt gets its time to finish the tuple.
		waitsForTuple := t.blank && o.Sent > 0 && t.Case.subject.node != nil
		return s.complete(o) && (!waitsForTuple || slices.Contains(slices.Concat(o.Acks, o.Fails), o.Sent))
	}
	outcome, err := r.Do(a)
	total.Add(outcome)
	return total, err
}

func (s *Step) action() (a rig.Action, err error) {
	switch {
	case s.Send != nil:
		a.From, a.Stream = s.From, s.Stream
		a.Send, err = multilang.Encode(s.Send)
	case s.Tick != "":
		if a.Tick = true; s.Node.Get("tick").Value() != true {
			a.TickTo = s.Tick
		}
	case s.Next > 0:
		a.Command = multilang.Next
	case s.Ack != nil:
		a.Command = multilang.Ack
		a.ID, err = multilang.Encode(s.Ack)
	case s.Fail != nil:
		a.Command = multilang.Fail
		a.ID, err = multilang.Encode(s.Fail)
	default:
		a.Close = true
	}
	return a, err
}

// expectAll makes a step of a blank case expect that nothing happens, so that
// whatever does is a difference to write down.
func (s subject) expectAll(step Step) Step {
	step.Emits, step.Acks = emits{}, []int{}
	if s.node != nil {
		step.Emits[""] = nil
		return step
	}
	for _, n := range s.topology.Nodes {
		if !n.IsSpout {
			step.Emits[n.ID] = nil
		}
	}
	return step
}

// unwritten gives a step of a blank case in which nothing happened something to expect.
func (s *Step) unwritten(ds []difference) []difference {
	if len(ds) > 0 {
		return nil
	}
	if _, alone := s.Emits[""]; alone {
		return []difference{{in: s.Node, path: []string{"emits"}, got: "[]"}}
	}
	return []difference{{in: s.Node, path: []string{"acks"}, got: "[]"}}
}

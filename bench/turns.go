package main

import "errors"

// errEnough is the result of a probe that needs no more rounds.
var errEnough = errors.New("enough rounds")

// A trial holds a probe's result for each round, or why it has none.
type trial[T any] struct {
	values []T
	err    error
}

// turns calls the probes in turn, round after round, so that a change in the
// machine's speed falls on them all alike. A probe that fails is not called again.
func turns[T any](rounds int, probes ...func() (T, error)) []trial[T] {
	trials := make([]trial[T], len(probes))
	for range rounds {
		for i, probe := range probes {
			t := &trials[i]
			if t.err != nil {
				continue
			}
			if value, err := probe(); !errors.Is(err, errEnough) {
				t.values, t.err = append(t.values, value), err
			}
		}
	}
	return trials
}

// once limits a probe to the first round. It is for figures that no target rests on.
func once[T any](probe func() (T, error)) func() (T, error) {
	done := false
	return func() (value T, _ error) {
		if done {
			return value, errEnough
		}
		done = true
		return probe()
	}
}

// pick takes one figure from each round.
func (t trial[T]) pick(figure func(T) float64) series {
	s := series{err: t.err}
	if t.err == nil {
		for _, value := range t.values {
			s.values = append(s.values, figure(value))
		}
	}
	return s
}

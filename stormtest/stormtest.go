// Package stormtest drives one spout or bolt from a Go test. The component may be
// a child in any language, from package shell, or a Go one, which runs in-process.
//
//	bolt := stormtest.StartBolt(t, shell.Command("python3", "split.py"))
//	res := bolt.Send("to be")
//	// res.Values() is [][]any{{"to"}, {"be"}}, and res.Acked is true.
//
// Each call returns when the component has done its part, so a test never sleeps.
// A crash, a timeout or a breach of the protocol ends the test, with the last
// frames and stderr. Call the methods from the test's own goroutine.
package stormtest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// An Option describes the topology that a component believes itself to be in.
type Option func(*settings)

type settings struct{ driver.Options }

// Config sets one key of the config.
func Config(key string, value any) Option {
	return func(s *settings) { s.Config[key] = value }
}

// Input subscribes a bolt to a component's stream that has the given fields.
// Tuples come from the first Input, unless [Bolt.From] names another.
func Input(component, stream string, fields ...string) Option {
	return func(s *settings) {
		s.Inputs = append(s.Inputs, driver.Source{Component: component, Stream: stream, Fields: fields})
	}
}

// Output declares a stream that the component emits. Once one is declared, an emit
// on another, or with the wrong number of values, ends the test.
func Output(stream string, fields ...string) Option {
	return func(s *settings) { s.Outputs[stream] = fields }
}

// Timeout limits each wait for the component. The default is 10 seconds.
func Timeout(limit time.Duration) Option {
	return func(s *settings) { s.Timeout = limit }
}

// subject is what a [Bolt] and a [Spout] share.
type subject struct {
	t   testing.TB
	rig *rig.Component
}

func start(t testing.TB, c topology.Component, spout bool, options []Option) subject {
	t.Helper()
	s := settings{driver.Options{Spout: spout, Config: topology.Config{}, Outputs: map[string][]string{}}}
	for _, option := range options {
		option(&s)
	}
	// The test's context ends before its cleanups, which may still call Close.
	r, err := rig.Start(context.WithoutCancel(t.Context()), c, s.Options)
	if err != nil {
		t.Fatalf("stormtest: %v", err)
	}
	t.Cleanup(r.Kill)
	return subject{t, r}
}

// do takes a step. If the action has an Enough, awaited says what that waits for.
func (s subject) do(a rig.Action, awaited string) Result {
	s.t.Helper()
	outcome, err := s.rig.Do(a)
	switch {
	case err != nil:
		s.t.Fatalf("stormtest: %v", err)
	case len(outcome.Faults) > 0:
		s.t.Fatalf("stormtest: %s%s", text.Escape(strings.Join(outcome.Faults, "; ")), outcome.Evidence)
	case a.Enough != nil && !a.Enough(&outcome):
		s.t.Fatalf("stormtest: %s did not come%s", awaited, outcome.Evidence)
	}
	return newResult(outcome)
}

func (s subject) encode(value any) multilang.Value {
	s.t.Helper()
	encoded, err := multilang.Encode(value)
	if err != nil {
		s.t.Fatalf("stormtest: %v", err)
	}
	return encoded
}

// Command reference is the reference bolt and spout for shell.Serve: reference bolt|spout
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// obey carries out the orders that the bolt and the spout share.
func obey(out topology.Emitter, action string, argument any) error {
	m := topology.Message{Values: []any{argument}}
	switch action {
	case "echo", "untracked":
	case "emit":
		m.ID = argument
	case "stream":
		m.Stream = "other"
	case "direct":
		m.Stream, m.Task = "direct", int(argument.(int64))
	case "ids":
		var ids []int
		m.Receivers = &ids
		if err := out.Send(m); err != nil {
			return err
		}
		return out.Emit(ids)
	default:
		return nil
	}
	return out.Send(m)
}

type bolt struct {
	info *topology.Info
	held []topology.Tuple
}

func (b *bolt) Open(_ context.Context, info *topology.Info, _ topology.Emitter) error { //nolint:unparam // It is a topology.Opener.
	b.info = info
	return nil
}

func (b *bolt) Process(in topology.Tuple, out topology.Emitter) error {
	if in.IsTick() {
		return out.Emit("tick")
	}
	switch in.Text(0) {
	case "hold":
		b.held = append(b.held, in)
		return topology.ErrHold
	case "release":
		err := out.Send(topology.Message{Values: []any{in.Value(1)}, Anchors: append(b.held, in)})
		for _, held := range b.held {
			out.Ack(held)
		}
		b.held = nil
		return err
	case "fail":
		out.Fail(in, nil)
	case "source":
		return out.Emit([]any{in.Component, in.Stream, in.Task})
	case "conf":
		return out.Emit([]any{b.info.Conf[in.Text(1)], b.info.TaskID})
	case "log":
		b.info.Log.Warn(in.Text(1))
	case "metric":
		out.Metric(in.Text(1), 1)
	case "print":
		fmt.Println(in.Text(1))
	case "raise":
		return errors.New(in.Text(1))
	}
	return obey(out, in.Text(0), in.Value(1).Decode())
}

type spout struct {
	plan []any
	out  topology.Emitter
}

func (s *spout) Open(_ context.Context, info *topology.Info, out topology.Emitter) error {
	plan, ok := info.Conf["reference.plan"].([]any)
	if !ok {
		return errors.New(`the config has no list "reference.plan"`)
	}
	s.plan, s.out = plan, out
	return nil
}

func (s *spout) Next(_ context.Context, out topology.Emitter) error {
	if len(s.plan) == 0 {
		return nil
	}
	order := s.plan[0].([]any)
	s.plan = s.plan[1:]
	return obey(out, order[0].(string), order[1])
}

func (s *spout) Ack(id any) error                        { return obey(s.out, "stream", id) }
func (s *spout) Fail(id any, out topology.Emitter) error { return obey(out, "emit", id) }

func main() {
	component := topology.BoltOf(func() *bolt { return new(bolt) })
	if os.Args[1] == "spout" {
		component = topology.SpoutOf(func() *spout { return new(spout) })
	}
	if err := shell.Serve(component); err != nil {
		log.Fatal(err)
	}
}

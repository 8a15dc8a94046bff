package driver

import (
	"context"
	"io"
	"syscall"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// A child is a running component: its stdout to read, and its stdin to write.
type child interface {
	io.ReadWriter
	Unread() int
	Stderr() string
	Exited() <-chan struct{}

	pidDir() string
	exit() string // how it ended, once it has
	closeStdin()
	signal(syscall.Signal)
	kill()
}

func launch(ctx context.Context, component topology.Component, conf topology.Config) (child, error) {
	cmd, ok := component.(*shell.Cmd)
	if !ok {
		return serve(ctx, component)
	}
	p, err := cmd.Start(conf)
	if err != nil {
		return nil, err
	}
	return process{p}, nil
}

type process struct{ *shell.Process }

// What these ignore can only be that the child has already gone.
func (p process) closeStdin()               { _ = p.CloseStdin() }
func (p process) signal(sig syscall.Signal) { _ = p.Signal(sig) }
func (p process) kill()                     { _ = p.Close() }

func (p process) pidDir() string { return p.PidDir }
func (p process) exit() string   { return "it ended with " + p.State().String() }

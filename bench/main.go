// Bench runs the same scripts on Apache Storm and on stormhost, taking turns,
// and prints the figures as Markdown. README.md explains the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/stormhost/stormhost/internal/testenv"
)

// workspaceVar names the prepared workspace to the bench in the namespace.
const workspaceVar = "STORMHOST_BENCH_WORKSPACE"

func main() {
	o, err := parseOptions(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	switch dir := os.Getenv(workspaceVar); {
	case o.list:
		o.printNames()
	case dir != "":
		o.dir = dir
		err = (&bench{options: o}).measure(o.selected(), os.Stdout, os.Stderr)
	default:
		err = o.isolate()
	}
	if err != nil {
		if _, saidWhy := err.(*exec.ExitError); !saidWhy { //nolint:errorlint // a wrapped one is not the inner bench's
			fmt.Fprintln(os.Stderr, "bench:", err)
		}
		os.Exit(1)
	}
}

func (o options) printNames() {
	for _, r := range o.selected() {
		for _, name := range r.names {
			if o.wants(name) {
				fmt.Println(name)
			}
		}
	}
}

// isolate installs what the rows need, and runs bench again in a namespace:
// Storm listens on every interface, and nothing must outlive the run.
func (o options) isolate() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := filepath.Abs(o.dir)
	if o.dir == "" {
		dir, err = os.MkdirTemp("", "stormhost-bench")
		defer func() { _ = os.RemoveAll(dir) }()
	}
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		return err
	}
	o.dir = dir
	fmt.Fprintln(os.Stderr, "installing and building")
	if err := prepare(o); err != nil {
		return err
	}
	cmd, err := testenv.IsolatedCommand(ctx, self, os.Args[1:]...)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(cmd.Env, workspaceVar+"="+dir, "LC_ALL=C.UTF-8", "TMPDIR="+filepath.Join(dir, "tmp"))
	return cmd.Run()
}

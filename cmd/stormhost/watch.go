package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/monitor/console"
	"github.com/stormhost/stormhost/internal/monitor/web"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// A watcher shows a run: on the terminal if there is one, and over HTTP if asked.
// Its methods are called in the order in which they stand here.
type watcher struct {
	address  httpAddress
	screen   *console.Screen
	lingerer *web.Server // the server, if it is to outlast the run
}

func (w *watcher) addFlags(cmd *cobra.Command) {
	cmd.Flags().Var(&w.address, "http", "serve a live page, /metrics, /healthz and /readyz at `[HOST:]PORT`; a bare port is loopback")
}

// streams returns the writers that all results and logs must go through, so
// that they do not tear the display.
func (w *watcher) streams(cmd *cobra.Command) (stdout, stderr io.Writer) {
	w.screen = console.NewScreen(cmd.OutOrStdout(), cmd.ErrOrStderr())
	return w.screen.Stdout, w.screen.Stderr
}

// start begins to watch a host that is about to run t. Once the run has ended,
// stop removes the display and prints the closing summary.
func (w *watcher) start(host *runtime.Host, t *topology.Topology) (stop func(), err error) {
	var server *web.Server
	if w.address != "" {
		if server, err = w.serve(host, t); err != nil {
			return nil, err
		}
	}
	if host.NoTimeouts || readsKeyboard(t) { // a debugger or a typist needs the terminal
		w.screen.Retire()
	}
	stopDisplay := w.screen.Watch(t.Name, host.Stats)
	return func() {
		stopDisplay()
		if server != nil && host.For == 0 && w.screen.Attended() {
			w.lingerer = server
		} else if server != nil {
			server.Close()
		}
	}, nil
}

func readsKeyboard(t *topology.Topology) bool {
	return slices.ContainsFunc(t.Nodes, func(n *topology.Node) bool {
		lines, ok := n.Component.(*builtin.Lines)
		return ok && lines.Path == "-" && term.IsTerminal(syscall.Stdin)
	})
}

func (w *watcher) serve(host *runtime.Host, t *topology.Topology) (*web.Server, error) {
	log := cmp.Or(host.Log, slog.Default())
	server, err := web.Serve(string(w.address), t, host.Stats, log)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("--http: %s is in use; choose another port, or 0 for any free one", w.address)
	} else if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	log.Info("watch the run at " + server.URL)
	if server.Public {
		log.Warn(fmt.Sprintf("whoever can reach %s can read the page, with errors that may quote tuples", w.address))
	}
	return server, nil
}

// linger keeps the page of a finished run up until ctx ends, if a person at a
// terminal asked for one. Otherwise a short run would be over before they saw it.
func (w *watcher) linger(ctx context.Context) {
	if w.lingerer == nil {
		return
	}
	defer w.lingerer.Close()
	if ctx.Err() == nil {
		fmt.Fprintf(w.screen.Stderr, "\nThe run has ended. Its page stays at %s until you press Ctrl-C.\n", w.lingerer.URL)
		<-ctx.Done()
		fmt.Fprintln(w.screen.Stderr) // ends the line of the echoed ^C
	}
}

// httpAddress is the value of --http.
type httpAddress string

func (a *httpAddress) String() string { return string(*a) }
func (a *httpAddress) Type() string   { return "address" }

func (a *httpAddress) Set(value string) error {
	address, err := web.ParseAddress(value)
	*a = httpAddress(address)
	return err
}

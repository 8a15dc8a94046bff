package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// gcPercent trades a little time for memory: the heap is mostly tuples in flight.
const gcPercent = 50

// runOptions holds the flags of run.
type runOptions struct {
	host    runtime.Host
	debug   bool
	source  source
	logging logging
	records records
	watcher watcher
}

func newRunCommand() *cobra.Command {
	o := new(runOptions)
	cmd := &cobra.Command{
		Use:   "run PATH | run -- COMMAND...",
		Short: "Run a topology, or one bolt as a filter",
		Long: `Run a topology file, a folder that holds topology.yaml, or a streamparse project,
until its input ends or a signal comes. The first Ctrl-C finishes the tuples in
flight; a second one kills.

After --, run one bolt as a filter: it gets the lines of stdin, and its emits are
printed as JSON arrays.

The exit status is 0 if nothing was lost, 1 if the run failed or tuples or state
were lost or dead-lettered, and 2 for bad usage or a bad file.`,
		Example: `  stormhost run wordcount.yaml --set input=book.txt
  stormhost run . --for 10s --http 8080
  stormhost run service.yaml --retries forever --restarts forever
  echo "to be or not" | stormhost run -- python3 split.py`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); len(args) == 0 || dash > 0 || (dash < 0 && len(args) > 1) {
				return errors.New("run takes one topology's path, or -- and a command")
			}
			return nil
		},
		RunE: o.run,
	}
	h, flags := &o.host, cmd.Flags()
	h.Grace = runtime.DefaultGrace
	flags.Var(period{&h.For}, "for", "stop the spouts after this long, such as 10s")
	flags.Var(period{&h.UntilIdle}, "until-idle", "stop the spouts once no tuple has moved for this long")
	flags.Int64Var(&h.MaxTuples, "max-tuples", 0, "stop the spouts after this `many` tuples in all")
	flags.Var(period{&h.DrainTimeout}, "drain-timeout", "give up on a drain after this long (default 1m, or twice the longest timeout)")
	flags.Var(period{&h.Grace}, "grace", "how long a child may take to exit once its input is closed")
	flags.Var(newLimit(&h.Retries, runtime.DefaultRetries), "retries", "how often a builtin spout's failed tuple is replayed")
	flags.Var(newLimit(&h.Restarts, runtime.DefaultRestarts), "restarts", "how often in a row a child may die without progress")
	flags.BoolVar(&h.Strict, "strict", false, "end the run at whatever Storm would die of")
	flags.BoolVar(&h.NoTimeouts, "no-timeouts", false, "never time out, as under a debugger")
	flags.BoolVarP(&o.debug, "debug", "d", false, "log every emit, ack and fail (topology.debug)")
	flags.StringSliceVar(&h.Tap, "tap", nil, "log the tuples of the spout or bolt with this `id`")
	flags.StringSliceVar(&h.Trace, "trace", nil, "log the frames of the child with this `id`")
	o.source.addFlags(cmd)
	o.logging.addFlags(cmd)
	o.records.addFlags(cmd)
	o.watcher.addFlags(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, args []string) (err error) {
	host := &o.host
	stdout, stderr := o.watcher.streams(cmd)
	if host.Log, err = o.logging.logger(stderr); err != nil {
		return err
	}
	host.Stdout, o.source.stderr = stdout, nil
	project, err := o.load(cmd, args)
	if err != nil {
		return err
	}
	t := project.Topology
	if err := o.records.open(host, project); err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx, release := onSignals(cmd.Context(), host.Kill)
	defer release()
	stopWatching, err := o.watcher.start(host, t)
	if err != nil {
		return err
	}
	err = host.Run(ctx, t)
	stopWatching()
	defer o.watcher.linger(ctx)
	switch err = errors.Join(err, o.records.close(host.Stats())); {
	case err == nil:
		return nil
	case o.logging.isJSON():
		host.Log.Error(err.Error())
	default:
		cmd.PrintErrln(text.Escape(describe(err)))
	}
	return errReported
}

// load returns the project, once it has checked the flags that refer to it.
func (o *runOptions) load(cmd *cobra.Command, args []string) (_ *flux.Project, err error) {
	h := &o.host
	if cmd.Flags().Changed("max-tuples") && h.MaxTuples < 1 {
		return nil, usageError{errors.New("--max-tuples must be at least 1; leave it out for no limit")}
	}
	if len(h.Tap)+len(h.Trace) > 0 && !h.Log.Enabled(cmd.Context(), slog.LevelInfo) {
		return nil, usageError{fmt.Errorf("--tap and --trace log at the level info, which --log-level %s hides", o.logging.level)}
	}
	if o.debug {
		o.source.config = append(o.source.config, topology.KeyDebug+"=true")
	}
	var project *flux.Project
	if cmd.ArgsLenAtDash() == 0 {
		project, err = o.source.filter(args)
	} else {
		project, err = o.source.load(cmd.Context(), args[0])
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range project.Warnings {
		h.Log.Warn(warning)
	}
	var ids []string
	for _, n := range project.Topology.Nodes {
		ids = append(ids, n.ID)
	}
	for _, id := range slices.Concat(h.Tap, h.Trace) {
		if !slices.Contains(ids, id) {
			return nil, usageError{fmt.Errorf("--tap and --trace take one of %q, not %q%s", ids, id, text.Suggest(id, ids))}
		}
	}
	for _, id := range h.Trace {
		if _, isChild := project.Topology.Node(id).Component.(*shell.Cmd); !isChild {
			return nil, usageError{fmt.Errorf("--trace shows the frames of a child, and %q is a builtin; use --tap", id)}
		}
	}
	return project, nil
}

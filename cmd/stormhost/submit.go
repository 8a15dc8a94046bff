package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

type submission struct {
	source
	cluster      clusterFlags
	pack         nimbus.Options
	binary, jar  string
	dryRun, wait bool
	waitLimit    time.Duration
}

func newSubmitCommand() *cobra.Command {
	s := submission{options: flux.Options{Lookup: flux.LookupScripts}}
	cmd := &cobra.Command{
		Use:   "submit PATH",
		Short: "Run a topology on an Apache Storm cluster",
		Long: `Submit packs a topology's scripts, stormhost's adapters and any builtins into a
jar, and starts it on a Storm cluster. PATH is as for run. It needs no Java here;
the nodes need the interpreters that the commands name.`,
		Example: `  stormhost submit wordcount.yaml --nimbus storm1:6627 --workers 3 --wait
  stormhost submit . -e prod
  stormhost submit wordcount.yaml --dry-run`,
		Args: oneArg,
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd, args[0]) },
	}
	s.addFlags(cmd)
	s.cluster.addFlags(cmd)
	flags := cmd.Flags()
	flags.Lookup("python").Usage = "the interpreter or virtualenv at this `path` reads a streamparse project here; the nodes use their own"
	flags.IntVar(&s.pack.Workers, "workers", 0, "the number of worker JVMs (default topology.workers, or 1)")
	flags.BoolVar(&s.wait, "wait", false, "return when the workers are up, or fail with the error of a child that dies")
	flags.DurationVar(&s.waitLimit, "wait-timeout", 5*time.Minute, "the limit for --wait")
	flags.BoolVar(&s.dryRun, "dry-run", false, "write the jar and say what would be sent")
	flags.StringVar(&s.jar, "jar", "", "the `file` that --dry-run writes (default NAME.jar)")
	flags.StringVar(&s.pack.Platform, "platform", nimbus.DefaultPlatform, "the nodes' `OS/ARCH`")
	flags.StringVar(&s.binary, "binary", "", "the stormhost at this `path` runs builtins on the nodes (default this one)")
	flags.StringArrayVar(&s.pack.Include, "include", nil, "put this `path` in the jar too (repeatable)")
	flags.StringArrayVar(&s.pack.Exclude, "exclude", nil, "keep this `path` out of the jar (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return cmd
}

func (s *submission) run(cmd *cobra.Command, file string) error {
	if cmd.Flags().Changed("workers") && s.pack.Workers < 1 {
		return usageError{fmt.Errorf("--workers must be at least 1, not %d", s.pack.Workers)}
	}
	if s.jar != "" && !s.dryRun {
		return usageError{errors.New("--jar names the file that --dry-run writes; add --dry-run")}
	}
	project, err := s.load(cmd.Context(), file)
	if err != nil {
		return err
	}
	bundle, notes, err := s.bundle(project)
	if err != nil {
		return usageError{err}
	}
	for _, note := range notes {
		cmd.PrintErrln("note:", text.EscapeLine(note))
	}
	if s.dryRun {
		return describeBundle(cmd.OutOrStdout(), bundle, cmp.Or(s.jar, bundle.Name+".jar"))
	}
	client, err := s.cluster.client(cmp.Or(project.Streamparse, &flux.Streamparse{}).Nimbus)
	if err != nil {
		return err
	}
	return s.send(cmd, client, bundle)
}

func (s *submission) bundle(project *flux.Project) (_ *nimbus.Bundle, notes []string, err error) {
	builtins := builtinShipper{project: project, binary: s.binary, platform: s.pack.Platform}
	opts := s.pack
	opts.StandIn = builtins.program
	opts.Exclude = slices.Concat(opts.Exclude, project.Files, nodesOwnSecrets(project.Topology)) // its files may hold secrets too
	if project.Streamparse != nil {
		if err := adaptStreamparse(project.Topology, project.Streamparse); err != nil {
			return nil, nil, err
		}
	}
	guardBuiltinSpouts(project.Topology, opts.Workers)
	bundle, err := nimbus.Pack(project.Topology, opts)
	if err != nil {
		return nil, nil, err
	}
	return bundle, append(builtins.notes, bundle.Notes...), nil
}

// adaptStreamparse does to t what "sparse submit" would, given the env.
func adaptStreamparse(t *topology.Topology, env *flux.Streamparse) error {
	const launcher = "streamparse_run"
	if t.Config[topology.KeyWorkers] == nil && len(env.Workers) > 0 {
		t.Config[topology.KeyWorkers] = len(env.Workers)
	}
	for _, n := range t.Nodes {
		cmd, ok := n.Component.(*shell.Cmd)
		if !ok || cmd.Args[0] != launcher || !env.UseVirtualenv {
			continue
		}
		if env.VirtualenvRoot == "" {
			return errors.New(`config.json: the env has no "virtualenv_root"; give the nodes' folder of virtualenvs, ` +
				`or set "use_virtualenv": false if they have ` + launcher + " on their PATH")
		}
		cmd.Args[0] = path.Join(env.VirtualenvRoot, env.VirtualenvName, "bin", launcher)
	}
	return nil
}

func (s *submission) send(cmd *cobra.Command, client *nimbus.Client, bundle *nimbus.Bundle) error {
	name := shellescape.Quote(bundle.Name)
	switch err := client.Submit(cmd.Context(), bundle); {
	case errors.Is(err, nimbus.ErrNameTaken):
		return fmt.Errorf("%w\nremove it with 'stormhost kill %s', or submit under another name", err, name)
	case errors.Is(err, nimbus.ErrTooFewSlots):
		return fmt.Errorf("%w\nlower --workers, or kill a topology; 'stormhost list' shows them", err)
	case err != nil:
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "submitted %s on %s\n", bundle.Name, text.Count(bundle.Workers, "worker"))
	if !s.wait {
		return nil
	}
	cmd.PrintErrln("waiting for its workers, which on most clusters report once a minute")
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), s.waitLimit, fmt.Errorf("%s is not up after %s", bundle.Name, s.waitLimit))
	defer cancel()
	if err := client.Wait(ctx, bundle.Name); errors.Is(err, nimbus.ErrNotRunning) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w\nStorm keeps trying; remove it with 'stormhost kill -w 0 %s'", err, name)
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s is up\n", bundle.Name)
	return err
}

func describeBundle(w io.Writer, bundle *nimbus.Bundle, jar string) error {
	if err := bundle.SaveJar(jar); err != nil {
		return err
	}
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(text.EscapeLine(fmt.Sprintf(format, args...)) + "\n")
	}
	line("would submit %s on %s", bundle.Name, text.Count(bundle.Workers, "worker"))
	line("config: %s", bundle.Config())
	line("commands:")
	for _, id := range slices.Sorted(maps.Keys(bundle.Commands)) {
		line("  %s: %s", id, bundle.Commands[id])
	}
	line("wrote %s, which holds under resources/:", jar)
	for _, file := range bundle.Files {
		line("  %9d  %s", file.Size, file.Name)
	}
	for _, file := range bundle.LeftOut {
		line("left out: %s", file)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

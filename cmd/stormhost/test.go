package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/junit"
	"github.com/stormhost/stormhost/internal/testfile"
	"github.com/stormhost/stormhost/internal/text"
)

// slowFile is how long a file must take to earn a hint on speed.
const slowFile = 2 * time.Second

type tester struct {
	source
	pattern, format string
	update, verbose bool

	passed, failed, updated int
}

func newTestCommand() *cobra.Command {
	var t tester
	cmd := &cobra.Command{
		Use:   "test [FILE...]",
		Short: "Test a spout, a bolt or a topology with cases from YAML files",
		Long: `Test sends tuples, ticks and commands to a component or a whole topology, and
compares what comes back with what the file expects. A folder stands for the
*.test.yaml files in it, and the default is this folder. A test file looks like
this:

  bolt: [python3, split.py]       # or topology: FILE, and component: ID in a case
  stateless: true                 # cases share a child; without it, each starts one
  cases:
    - name: splits a line
      steps:
        - send: [to be]
          emits: [[to], [be]]
          acks: [1]               # the first tuple that the case sent`,
		Example: `  stormhost test split.test.yaml
  stormhost test --run 'empty line' .
  stormhost test --update split.test.yaml
  stormhost test --format junit . > report.xml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if len(args) == 0 {
				args = []string{"."}
			}
			return t.run(ctx, cmd, args)
		},
	}
	t.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&t.pattern, "run", "", "run only the cases whose names match this `regexp`")
	flags.StringVar(&t.format, "format", "text", "what goes to stdout: text or junit")
	flags.BoolVar(&t.update, "update", false, "rewrite the expectations to what happens")
	flags.BoolVarP(&t.verbose, "verbose", "v", false, "list the cases that pass too")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "junit"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (t *tester) run(ctx context.Context, cmd *cobra.Command, paths []string) error {
	pattern, err := regexp.Compile(t.pattern)
	if err != nil {
		return usageError{fmt.Errorf("--run: %w", err)}
	}
	out := cmd.OutOrStdout()
	if t.format = strings.ToLower(t.format); t.format == "junit" {
		out = cmd.ErrOrStderr()
	} else if t.format != "text" {
		return usageError{fmt.Errorf("--format is text or junit, not %q", t.format)}
	}
	opts, err := t.resolve()
	if err != nil {
		return err
	}
	files, err := testfile.LoadAll(ctx, paths, opts, t.update)
	if err != nil {
		return usageError{err}
	}

	var suites []junit.Suite
	for _, file := range files {
		suite, began := junit.Suite{Name: file.Path}, time.Now()
		var results []testfile.Result
		for r := range file.Run(ctx, testfile.Options{Select: pattern.MatchString, Update: t.update}) {
			results, suite.Cases = append(results, r), append(suite.Cases, t.report(out, r))
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if file.StartsManyChildren() && time.Since(began) > slowFile {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: each case started a child; if the bolt remembers nothing, `stateless: true` is much faster\n", text.EscapeLine(file.Path))
		}
		if err := file.Update(results); err != nil {
			return err
		}
		suites = append(suites, suite)
	}
	if t.passed+t.failed+t.updated == 0 {
		return usageError{fmt.Errorf("--run %q matches no case", t.pattern)}
	}
	if t.format == "junit" {
		if err := junit.Write(cmd.OutOrStdout(), suites...); err != nil {
			return err
		}
	}
	return t.summarize(out)
}

func (t *tester) report(out io.Writer, r testfile.Result) junit.Case {
	c, name := junit.Case{Name: r.Case.Name, Time: r.Time}, text.EscapeLine(r.Case.Name)
	switch {
	case r.Failure != "":
		t.failed++
		c.Status, c.Detail = junit.Failed, r.Failure
		c.Message, _, _ = strings.Cut(r.Failure, "\n")
		fmt.Fprintf(out, "FAIL  %s\n      %s\n", name, strings.ReplaceAll(r.Failure, "\n", "\n      "))
	case r.Updated():
		t.updated++
		fmt.Fprintf(out, "new   %s\n", name)
	default:
		if t.passed++; t.verbose {
			fmt.Fprintf(out, "ok    %s\n", name)
		}
	}
	return c
}

func (t *tester) summarize(out io.Writer) error {
	summary := fmt.Sprintf("%d passed, %d failed", t.passed, t.failed)
	if t.update {
		summary += fmt.Sprintf(", %d updated", t.updated)
	}
	if _, err := fmt.Fprintln(out, summary); err != nil || t.failed == 0 {
		return err
	}
	return errReported
}

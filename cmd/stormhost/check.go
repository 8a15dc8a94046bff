package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
)

var checkFormats = []string{"text", "json", "junit"}

// checker holds the flags of the check command.
type checker struct {
	options              conformance.Options
	source               source
	inputs, outputs, env []string
	format               string
	list                 bool
}

func newCheckCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check bolt|spout [flags] -- COMMAND...",
		Short: "Test a spout or bolt against the multilang protocol",
		Long: `Check plays Storm to a spout or bolt in any language, and reports each rule of the
protocol that it breaks. A failure means that Storm would die, hang or lose data.
The component really runs, several times over.

A CASE is an id, a group such as bolt/heartbeat, or a glob.`,
		Example: `  stormhost check bolt -- python3 split.py
  stormhost check bolt --input '["ann", 3]' --outputs user,total -- node total.js
  stormhost check spout --format junit -- ruby lines.rb > check.xml
  stormhost check bolt --list`,
		ValidArgs: []string{"bolt", "spout"},
		RunE:      c.run,
	}
	flags, o := cmd.Flags(), &c.options
	flags.StringArrayVar(&c.inputs, "input", nil, "a tuple that the bolt accepts, as a JSON `array` (repeatable; default [\"hello world\"])")
	flags.StringSliceVar(&o.Fields, "fields", nil, "the `names` of the input's fields")
	flags.StringVar(&o.Source, "source", "", "the `component` that the input comes from (default \"source\")")
	flags.StringVar(&o.Stream, "stream", "", "the `stream` that the input comes on (default \"default\")")
	flags.StringArrayVar(&c.outputs, "outputs", nil, "the fields of a stream that it emits, as `[stream=]a,b` (repeatable)")
	flags.StringArrayVarP(&c.source.config, "option", "o", nil, "a Storm setting or one of your own, as `key=value` (repeatable)")
	flags.StringArrayVar(&c.env, "env", nil, "an environment variable, as `NAME=value` (repeatable)")
	flags.StringVar(&c.source.options.Resources, "resources", "", "the `folder` that holds the script, where the child starts")
	flags.StringVar(&c.source.options.Python, "python", "", "the interpreter or virtualenv at this `path` serves python and python3")
	flags.BoolVar(&o.Reference, "reference", false, "the command is the reference component: test its adapter in depth")
	flags.StringSliceVar(&o.Run, "run", nil, "run only this `CASE` (repeatable)")
	flags.StringSliceVar(&o.Skip, "skip", nil, "leave out this `CASE` (repeatable)")
	flags.StringSliceVar(&o.KnownFailing, "known-failing", nil, "expect this `CASE` to fail, and fail if it passes (repeatable)")
	flags.BoolVar(&o.Strict, "strict", false, "fail on a warning too")
	flags.DurationVar(&o.Timeout, "timeout", conformance.DefaultTimeout, "how long to wait for each answer")
	flags.StringVar(&c.format, "format", "text", "the report's `format`: text, json or junit")
	flags.BoolVar(&c.list, "list", false, "list the cases instead of running them")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(checkFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *checker) run(cmd *cobra.Command, args []string) error {
	if err := c.parse(args); err != nil {
		return usageError{err}
	}
	out := cmd.OutOrStdout()
	if c.list {
		return c.listCases(out)
	}
	child, err := c.command(args[1:])
	if err != nil {
		return usageError{err}
	}
	if c.format == "text" {
		c.options.Progress = func(r conformance.Result) { fmt.Fprintln(out, r) }
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	report, err := conformance.Check(ctx, child, c.options)
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case err != nil:
		return usageError{err}
	case c.format == "json":
		err = report.WriteJSON(out)
	case c.format == "junit":
		err = report.WriteJUnit(out)
	default:
		_, err = fmt.Fprintln(out, report.Summary())
	}
	if err == nil && report.Incomplete != "" {
		return errors.New(report.Incomplete)
	} else if err == nil && report.Err() != nil {
		return errReported
	}
	return err
}

// parse turns the kind of component and the flags into options.
func (c *checker) parse(args []string) error {
	switch {
	case len(args) == 0 || (args[0] != "bolt" && args[0] != "spout"):
		return errors.New("say what to check: stormhost check bolt -- COMMAND, or stormhost check spout -- COMMAND")
	case !slices.Contains(checkFormats, c.format):
		return fmt.Errorf("--format takes text, json or junit, not %q", c.format)
	case c.options.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	}
	c.options.Spout = args[0] == "spout"
	for _, input := range c.inputs {
		tuple, err := multilang.Parse([]byte(input))
		if err != nil || tuple.Kind() != multilang.Array {
			return fmt.Errorf(`--input takes a JSON array, such as '["a b"]', not %s`, text.EscapeLine(input))
		}
		values := []any{}
		for value := range tuple.Elements() {
			values = append(values, value)
		}
		c.options.Inputs = append(c.options.Inputs, values)
	}
	c.options.Outputs = map[string][]string{}
	for _, output := range c.outputs {
		stream, fields, named := strings.Cut(output, "=")
		if !named {
			stream, fields = multilang.DefaultStream, output
		}
		if _, twice := c.options.Outputs[stream]; twice {
			return fmt.Errorf("--outputs declares stream %q twice; separate its fields with commas", stream)
		}
		c.options.Outputs[stream] = strings.FieldsFunc(fields, func(r rune) bool { return r == ',' })
	}
	return nil
}

// command finds the script and its interpreter as a run would.
func (c *checker) command(words []string) (*shell.Cmd, error) {
	if len(words) == 0 {
		return nil, errors.New("name the command after --, as in: stormhost check bolt -- python3 split.py")
	}
	opts, err := c.source.resolve()
	if err != nil {
		return nil, err
	}
	child, err := flux.Command(words, ".", opts)
	if err != nil {
		return nil, err
	}
	env, typed := map[string]string{}, []string{}
	maps.Copy(env, child.Env)
	for _, pair := range c.env {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--env takes NAME=value, not %q", pair)
		}
		env[name], typed = value, append(typed, "--env", pair)
	}
	for _, flag := range [][]string{{"--resources", opts.Resources}, {"--python", opts.Python}} {
		if flag[1] != "" {
			typed = append(typed, flag...)
		}
	}
	child.Env, c.options.Config, c.options.Typed = env, opts.Config, slices.Concat(typed, []string{"--"}, words)
	return child, nil
}

func (c *checker) listCases(out io.Writer) error {
	cases, err := conformance.Cases(c.options)
	switch {
	case err != nil:
		return usageError{err}
	case c.format == "junit":
		return usageError{errors.New("--list writes text or json")}
	case c.format == "json":
		list, err := multilang.Encode(cases)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s\n", []byte(list))
		}
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, c := range cases {
		fmt.Fprintf(table, "%s\t%s\t%s\n", c.ID, c.Severity, c.Rule)
	}
	return table.Flush()
}

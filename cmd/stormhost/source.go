package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

// source holds the flags that say how a topology is loaded. Its errors are
// usageErrors.
type source struct {
	options        flux.Options // A command may set its Lookup.
	values, config []string
	stderr         func() io.Writer // for warnings; nil drops them
}

func (s *source) addFlags(cmd *cobra.Command) {
	s.stderr = cmd.ErrOrStderr
	flags := cmd.Flags()
	flags.StringArrayVar(&s.values, "set", nil, "fill ${name} in the file, as `name=value` (repeatable)")
	flags.StringArrayVarP(&s.config, "option", "o", nil, "override a Storm setting, as `key=value` (repeatable)")
	flags.StringVarP(&s.options.Name, "name", "n", "", "the `topology` of a streamparse project, or a new name for a file's")
	flags.StringVarP(&s.options.Environment, "environment", "e", "", "the `env` of a streamparse project")
	flags.StringVar(&s.options.Filter, "filter", "", "fill ${name} from this Java properties `file`, as Flux does")
	flags.BoolVar(&s.options.EnvFilter, "env-filter", false, "leave an unset ${ENV-NAME} as it is written, as Flux does")
	flags.StringVar(&s.options.Resources, "resources", "", "the `folder` that holds the scripts, where children start")
	flags.StringVar(&s.options.Python, "python", "", "the interpreter or virtualenv at this `path` serves python, python3 and streamparse_run")
}

// resolve returns the options that the flags stand for.
func (s *source) resolve() (flux.Options, error) {
	opts := s.options
	opts.Kinds, opts.Values, opts.Config = kafka.Kinds(), map[string]string{}, topology.Config{}
	for _, pair := range s.values {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return opts, usageError{fmt.Errorf("--set takes name=value, not %q", pair)}
		}
		opts.Values[name] = value
	}
	for _, pair := range s.config {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return opts, usageError{fmt.Errorf("-o takes key=value, not %q", pair)}
		}
		opts.Config[key] = yamlfile.ParseValue(value)
	}
	return opts, nil
}

// load reads a topology file, a folder that holds one, or a streamparse project.
func (s *source) load(ctx context.Context, path string) (*flux.Project, error) {
	opts, err := s.resolve()
	if err != nil {
		return nil, err
	}
	project, err := flux.Load(ctx, path, opts)
	if err != nil {
		return nil, usageError{err}
	}
	if s.stderr != nil {
		for _, warning := range project.Warnings {
			fmt.Fprintln(s.stderr(), "warning:", text.EscapeLine(warning))
		}
	}
	return project, nil
}

// filter returns the topology that passes the lines of stdin through one command.
func (s *source) filter(args []string) (*flux.Project, error) {
	opts, err := s.resolve()
	if err != nil {
		return nil, err
	}
	command, err := flux.Command(args, ".", opts)
	if err != nil {
		return nil, usageError{err}
	}
	t := topology.New("filter")
	t.Config = opts.Config
	t.Spout("lines", &builtin.Lines{Path: "-"}).Outputs("line")
	t.Bolt("bolt", command).Outputs("value").Shuffle("lines")
	t.Bolt("print", &builtin.Print{}).Global("bolt")
	t.Node("bolt").AnyOutput = true
	if err := t.Validate(); err != nil {
		return nil, usageError{err}
	}
	return &flux.Project{Topology: t, Dir: command.Dir}, nil
}

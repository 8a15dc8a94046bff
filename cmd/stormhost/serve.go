package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

const (
	serveBuiltin = "serve-builtin"
	// optionsFile is in the child's folder. Options may hold secrets, so they stay
	// out of its arguments, its environment and the topology's config.
	optionsFile = "options.gob"
)

func newServeBuiltinCommand() *cobra.Command {
	return &cobra.Command{
		Use:     serveBuiltin + " spout|bolt NAME",
		Short:   "Run a builtin as a multilang child; the jars of submit do this",
		Example: "  stormhost " + serveBuiltin + " bolt count",
		Hidden:  true,
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			kind, ok := findKind(func(k builtin.Kind) bool { return k.IsSpout == (args[0] == "spout") && k.Name == args[1] })
			if !ok {
				return usageError{fmt.Errorf("stormhost %s has no builtin %s %q", currentVersion(), args[0], args[1])}
			}
			data, err := os.ReadFile(optionsFile)
			if err != nil {
				return err
			}
			options := kind.New()
			if err := gob.NewDecoder(bytes.NewReader(data)).Decode(options); err != nil {
				return fmt.Errorf("reading %s: %w", optionsFile, err)
			}
			if err := options.Prepare("."); err != nil {
				return err
			}
			return shell.Serve(options)
		},
	}
}

// encodeOptions uses gob because JSON and YAML would get a secret's mask.
func encodeOptions(options builtin.Options) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(options)
	return data.Bytes(), err
}

func kindOf(c topology.Component) (builtin.Kind, bool) {
	return findKind(func(k builtin.Kind) bool { return reflect.TypeOf(k.New()) == reflect.TypeOf(c) })
}

func findKind(match func(builtin.Kind) bool) (builtin.Kind, bool) {
	kinds := slices.Concat(builtin.Kinds(), kafka.Kinds())
	if i := slices.IndexFunc(kinds, match); i >= 0 {
		return kinds[i], true
	}
	return builtin.Kind{}, false
}

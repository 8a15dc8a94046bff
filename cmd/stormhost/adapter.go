package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/scaffold"
	"github.com/stormhost/stormhost/resources"
)

func newAdapterCommand() *cobra.Command {
	names := strings.Join(resources.Names(), ", ")
	return &cobra.Command{
		Use:   "adapter NAME",
		Short: "Print one of the adapters: " + names,
		Long: `Adapter prints one of stormhost's adapters, named by its file or its language.
A script needs no copy to run here. Save one beside it for your editor, or to run
it on Apache Storm.`,
		Example: `  stormhost adapter storm.py > storm.py
  stormhost adapter node > storm.js`,
		Args:      oneArg,
		ValidArgs: resources.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.ToLower(args[0])
			for _, language := range scaffold.Languages {
				if language.Name == name {
					name = language.Adapter
				}
			}
			source, ok := resources.Adapter(name)
			if !ok {
				return usageError{fmt.Errorf("no adapter named %q; there are %s", args[0], names)}
			}
			_, err := cmd.OutOrStdout().Write(source)
			return err
		},
	}
}

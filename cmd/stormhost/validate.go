package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/text"
)

func newValidateCommand() *cobra.Command {
	var src source
	var shapeOnly bool
	cmd := &cobra.Command{
		Use:   "validate PATH",
		Short: "Report every mistake in a topology, without running it",
		Long: `Validate reads what run would: a YAML file, a folder that holds topology.yaml,
or a streamparse project. It reports every mistake with its line and column,
and looks for each script, program and input. It starts no spout or bolt, though
it does import the Python of a streamparse project.`,
		Example: `  stormhost validate wordcount.yaml --set input=book.txt
  stormhost validate flux.yaml --filter prod.properties --no-lookup`,
		Args: oneArg,
		RunE: func(cmd *cobra.Command, args []string) error {
			src.options.ReadOnly = true
			if shapeOnly {
				src.options.Lookup = flux.LookupNothing
			}
			project, err := src.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			t := project.Topology
			var spouts, streams, tasks int
			for _, n := range t.Nodes {
				streams, tasks = streams+len(n.Subscriptions()), tasks+t.Tasks(n)
				if n.IsSpout {
					spouts++
				}
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %s, %s, %s, %s\n", text.EscapeLine(args[0]),
				text.Count(spouts, "spout"), text.Count(len(t.Nodes)-spouts, "bolt"), text.Count(streams, "stream"), text.Count(tasks, "task"))
			return err
		},
	}
	src.addFlags(cmd)
	cmd.Flags().BoolVar(&shapeOnly, "no-lookup", false, "do not look for scripts, programs or inputs")
	return cmd
}

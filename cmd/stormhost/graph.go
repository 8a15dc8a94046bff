package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/monitor/graph"
	"github.com/stormhost/stormhost/topology"
)

func newGraphCommand() *cobra.Command {
	var src source
	var format string
	writers := map[string]func(*topology.Topology) string{"mermaid": graph.Mermaid, "dot": graph.DOT}
	cmd := &cobra.Command{
		Use:   "graph PATH",
		Short: "Print a topology as a Mermaid or DOT diagram",
		Long: `Graph reads what run would, and prints its spouts, bolts and streams as a
diagram. It starts none of them, and their scripts and inputs need not exist.`,
		Example: `  stormhost graph wordcount.yaml
  stormhost graph wordcount.yaml --format dot | dot -Tsvg > wordcount.svg`,
		Args: oneArg,
		RunE: func(cmd *cobra.Command, args []string) error {
			write, ok := writers[strings.ToLower(format)]
			if !ok {
				return usageError{fmt.Errorf("--format takes mermaid or dot, not %q", format)}
			}
			src.options.Lookup = flux.LookupNothing
			project, err := src.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), write(project.Topology))
			return err
		},
	}
	src.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "mermaid", "the diagram's `language`: mermaid or dot")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"mermaid", "dot"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

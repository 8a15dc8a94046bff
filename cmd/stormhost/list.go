package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/nimbus"
)

func newListCommand() *cobra.Command {
	var cluster clusterFlags
	var format string
	cmd := &cobra.Command{
		Use:   "list [NAME...]",
		Short: "Show the topologies on a Storm cluster, with their counts and last errors",
		Long: `List shows each topology's status and, for each spout and bolt, its counts and
last error. Storm calls a topology ACTIVE even while its workers keep dying.
With names, it shows those topologies alone, and their errors in full.`,
		Example: `  stormhost list --nimbus storm1:6627
  stormhost list wordcount --nimbus storm1:6627 --format json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, names []string) error {
			if format != "text" && format != "json" {
				return usageError{fmt.Errorf("--format is text or json, not %q", format)}
			}
			client, err := cluster.client("")
			if err != nil {
				return err
			}
			running, err := client.List(cmd.Context(), names...)
			if err != nil {
				return err
			}
			if format == "json" {
				return printClusterJSON(cmd.OutOrStdout(), running)
			}
			return printCluster(cmd.OutOrStdout(), running, len(names) > 0)
		},
	}
	cluster.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}

func printClusterJSON(w io.Writer, cluster *nimbus.Cluster) error {
	encoded, err := multilang.Encode(cluster)
	if err == nil {
		_, err = fmt.Fprintln(text.JSONWriter{To: w}, string(encoded))
	}
	return err
}

func printCluster(w io.Writer, cluster *nimbus.Cluster, inFull bool) error {
	var out strings.Builder
	for _, t := range cluster.Topologies {
		fmt.Fprintf(&out, "%s  %s  %s  up %s\n", text.EscapeLine(t.Name), text.EscapeLine(t.Status),
			text.Count(t.Workers, "worker"), time.Duration(t.UptimeSeconds)*time.Second)
		printComponents(&out, t.Components, inFull)
		out.WriteString("\n")
	}
	if len(cluster.Topologies) == 0 {
		out.WriteString("no topologies; ")
	}
	fmt.Fprintf(&out, "%d of %s free\n", cluster.FreeSlots, text.Count(cluster.Slots, "slot"))
	_, err := io.WriteString(w, out.String())
	return err
}

func printComponents(out *strings.Builder, components []nimbus.Component, inFull bool) {
	if len(components) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  COMPONENT\tKIND\tTASKS\tEMITTED\tACKED\tFAILED\tLAST ERROR")
	var details []string
	for _, c := range components {
		last := "-"
		if e := c.LastError; e != nil {
			ago := max(time.Since(e.Time), 0).Truncate(time.Second)
			if last = fmt.Sprintf("%s ago: %s", ago, text.EscapeLine(text.Clip(e.Cause, 200))); e.Died {
				last = "died " + last
			}
			details = append(details, "\n"+text.Escape(e.Error())+"\n")
		}
		fmt.Fprintf(table, "  %s\t%s\t%d\t%d\t%d\t%d\t%s\n", text.EscapeLine(c.ID), c.Kind, c.Tasks, c.Emitted, c.Acked, c.Failed, last)
	}
	_ = table.Flush() // into memory
	if inFull {
		out.WriteString(strings.Join(details, ""))
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/nimbus"
)

const nimbusVariable = "STORMHOST_NIMBUS"

// clusterFlags say how to reach a Storm cluster.
type clusterFlags struct {
	seeds   string
	timeout time.Duration
}

func (c *clusterFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.seeds, "nimbus", "", "Nimbus's `HOST:PORT`, or several with commas between them (default $"+nimbusVariable+")")
	cmd.Flags().DurationVar(&c.timeout, "timeout", nimbus.DefaultTimeout, "the limit for each call to Nimbus")
}

// client uses the flag, or else the project's own address, or else the environment's.
func (c *clusterFlags) client(project string) (*nimbus.Client, error) {
	seeds := strings.FieldsFunc(cmp.Or(c.seeds, project, os.Getenv(nimbusVariable)), func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case len(seeds) == 0:
		return nil, usageError{errors.New("name the cluster with --nimbus HOST:PORT, or in " + nimbusVariable)}
	case strings.Contains(strings.Join(seeds, ""), "/"):
		return nil, usageError{errors.New("--nimbus takes HOST:PORT, not a URL; Nimbus's port is usually 6627")}
	case c.timeout <= 0:
		return nil, usageError{errors.New("--timeout must be more than 0")}
	}
	return &nimbus.Client{Seeds: seeds, Timeout: c.timeout}, nil
}

func newActivateCommand() *cobra.Command {
	return changeCommand("activate", "Let the spouts of a topology on a Storm cluster emit again", "activated", (*nimbus.Client).Activate)
}

func newDeactivateCommand() *cobra.Command {
	return changeCommand("deactivate", "Pause the spouts of a topology on a Storm cluster", "deactivated", (*nimbus.Client).Deactivate)
}

func newKillCommand() *cobra.Command {
	var cmd *cobra.Command
	var seconds uint16
	kill := func(client *nimbus.Client, ctx context.Context, name string) error {
		if cmd.Flags().Changed("wait") {
			return client.Kill(ctx, name, time.Duration(seconds)*time.Second)
		}
		hint := time.AfterFunc(2*time.Second, func() {
			cmd.PrintErrln("waiting one message timeout for the tuples in flight; -w SECONDS sets another time")
		})
		defer hint.Stop()
		return client.Kill(ctx, name, -1)
	}
	cmd = changeCommand("kill", "Remove a topology from a Storm cluster", "killed", kill)
	cmd.Long = "Kill pauses a topology's spouts, waits for the tuples in flight, and removes it.\nIt returns once the name is free."
	cmd.Flags().Uint16VarP(&seconds, "wait", "w", 0, "give the tuples in flight this many `seconds` (default the message timeout)")
	return cmd
}

// changeCommand returns a command that does one thing to a named topology.
func changeCommand(verb, short, done string, change func(*nimbus.Client, context.Context, string) error) *cobra.Command {
	var cluster clusterFlags
	cmd := &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  stormhost " + verb + " wordcount --nimbus storm1:6627",
		Args:              oneArg,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := cluster.client("")
			if err != nil {
				return err
			}
			if err := change(client, cmd.Context(), args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), done, text.EscapeLine(args[0]))
			return err
		},
	}
	cluster.addFlags(cmd)
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/testfile"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema topology|test",
		Short: "Print the JSON Schema of topology files or of test files",
		Long: `Schema prints a JSON Schema, with which an editor completes and checks a file as
you type. Most find it through a comment on the file's first line:

  # yaml-language-server: $schema=topology.schema.json`,
		Example: `  stormhost schema topology > topology.schema.json
  stormhost schema test > test.schema.json`,
		Args:      cobra.MatchAll(oneArg, cobra.OnlyValidArgs),
		ValidArgs: []string{"topology", "test"},
		RunE: func(cmd *cobra.Command, args []string) error {
			describe := testfile.Schema
			if args[0] == "topology" {
				describe = func() ([]byte, error) { return flux.Schema(kafka.Kinds()...) }
			}
			schema, err := describe()
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(schema)
			return err
		},
	}
}

// Command stormhost runs, checks and tests Apache Storm multilang components
// without a JVM.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/text"
)

func main() { os.Exit(execute(newRootCommand())) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stormhost",
		Short: "Run Apache Storm multilang spouts and bolts without a JVM",
		Example: `  stormhost init demo && stormhost run demo
  stormhost check bolt -- python3 split.py`,
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRunCommand(),
		newTestCommand(),
		newInitCommand(),
		newSchemaCommand(),
		newAdapterCommand(),
		newCompletionCommand(),
		newValidateCommand(),
		newGraphCommand(),
		newCheckCommand(),
		newSubmitCommand(),
		newListCommand(),
		newActivateCommand(),
		newDeactivateCommand(),
		newKillCommand(),
		newServeBuiltinCommand(),
		newVersionCommand(),
	)
	return root
}

// usageError marks bad usage or a bad file, which exit with status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// errReported makes a command that has already said why it failed exit with status 1.
var errReported = errors.New("failed")

// execute runs the command line and returns the exit status. An error from before
// a command's RunE is cobra's own, and so is bad usage.
func execute(root *cobra.Command) int {
	began := false
	for commands := root.Commands(); len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		if run := commands[0].RunE; run != nil {
			commands[0].RunE = func(cmd *cobra.Command, args []string) error {
				began = true
				return run(cmd, args)
			}
		}
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if !began {
		err = usageError{fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())}
	}
	if !errors.Is(err, errReported) {
		root.PrintErrln(text.Escape(describe(err)))
	}
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// describe names the program, unless the error starts with a place in a file,
// which editors look for at the start of the line.
func describe(err error) string {
	var located interface{ Located() bool }
	if errors.As(err, &located) && located.Located() {
		return err.Error()
	}
	return "stormhost: " + err.Error()
}

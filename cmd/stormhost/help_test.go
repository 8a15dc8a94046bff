package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandShowsExamples(t *testing.T) {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	for commands := []*cobra.Command{root}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		cmd := commands[0]
		if cmd.Hidden {
			continue
		}
		_, examples, _ := strings.Cut(cmd.UsageString(), "\nExamples:\n")
		examples, _, _ = strings.Cut(examples, "\nFlags:")
		assert.Contains(t, examples, cmd.CommandPath(), "%s --help shows no example of itself", cmd.CommandPath())
		assert.NotEmpty(t, cmd.Short, cmd.CommandPath())
	}
}

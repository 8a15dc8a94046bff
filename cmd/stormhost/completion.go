package main

import (
	"io"

	"github.com/spf13/cobra"
)

// newCompletionCommand replaces cobra's own, whose help has no examples.
func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the completion script for a shell",
		Example: `  source <(stormhost completion bash)
  stormhost completion zsh > "${fpath[1]}/_stormhost"
  stormhost completion fish > ~/.config/fish/completions/stormhost.fish`,
		Args:      cobra.MatchAll(oneArg, cobra.OnlyValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			return map[string]func(io.Writer) error{
				"bash": func(w io.Writer) error { return cmd.Root().GenBashCompletionV2(w, true) },
				"zsh":  cmd.Root().GenZshCompletion,
				"fish": func(w io.Writer) error { return cmd.Root().GenFishCompletion(w, true) },
			}[args[0]](cmd.OutOrStdout())
		},
	}
}

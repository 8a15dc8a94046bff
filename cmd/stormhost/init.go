package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/scaffold"
	"github.com/stormhost/stormhost/internal/text"
)

func newInitCommand() *cobra.Command {
	var names []string
	for _, language := range scaffold.Languages {
		names = append(names, language.Name)
	}
	var lang string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a project: a word count with one bolt and its tests",
		Long: `Init writes a word count into DIR: topology.yaml, a bolt, some input and a test
file. A copy of the adapter lies beside the bolt, where editors and Apache Storm
find it. If any of these files exists, init writes nothing.`,
		Example: `  stormhost init demo && stormhost run demo
  stormhost init --lang node demo`,
		Args: oneArg,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			i := slices.Index(names, strings.ToLower(lang))
			if i < 0 {
				return usageError{fmt.Errorf("--lang is one of %s, not %q", strings.Join(names, ", "), lang)}
			}
			project := scaffold.Project{Language: scaffold.Languages[i], Dir: args[0]}
			project.Version, project.Source = ownModule()
			return initProject(cmd, project)
		},
	}
	cmd.Flags().StringVar(&lang, "lang", names[0], "the bolt's language: "+strings.Join(names, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func initProject(cmd *cobra.Command, p scaffold.Project) error {
	files, err := p.Write()
	if err != nil {
		return usageError{err}
	}
	if p.Name == "go" {
		if err := fetchModules(cmd.Context(), p.Dir); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), text.Escape(fmt.Sprintf(`Wrote %s. Next:

  cd %s
  stormhost run .
  stormhost test topology.test.yaml
  stormhost check bolt --input '["a b"]' -- %s
`, strings.Join(files, ", "), shellescape.Quote(p.Dir), shellescape.QuoteCommand(p.Command))))
	return err
}

// ownModule returns this binary's version of the stormhost module and, if it was
// built on this machine, the folder of its source, which no registry may have.
func ownModule() (version, source string) {
	_, file, _, _ := goruntime.Caller(0)
	if _, err := os.Stat(file); err == nil && filepath.IsAbs(file) {
		return "v0.0.0", filepath.Join(file, "..", "..", "..")
	}
	if version = currentVersion(); !strings.HasPrefix(version, "v") {
		return "latest", ""
	}
	return strings.TrimSuffix(version, "+dirty"), ""
}

// fetchModules completes go.mod and writes go.sum.
func fetchModules(ctx context.Context, dir string) error {
	build := exec.CommandContext(ctx, "go", "build", "-mod=mod", "-buildvcs=false", "-o", os.DevNull)
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("wrote the project, but could not build it: %w\n%sonce that is mended, run `go mod tidy` in %s", err, out, dir)
	}
	return nil
}

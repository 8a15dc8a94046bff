// Package docs_test holds the manual to what the product does.
package docs_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// pages returns the text of each page, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md", "../bench/README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

func blocks(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// A block with spouts is a whole topology, whose scripts need not exist.
func TestTopologiesAreValid(t *testing.T) {
	checked := 0
	for path, text := range pages(t) {
		for _, block := range blocks(text, "yaml") {
			if !strings.Contains("\n"+block, "\nspouts:") {
				continue
			}
			file := filepath.Join(t.TempDir(), "topology.yaml")
			require.NoError(t, os.WriteFile(file, []byte(block), 0o600))
			out, err := exec.Command(testenv.Stormhost(t), "validate", "--no-lookup", file).CombinedOutput()
			assert.NoError(t, err, "%s: %s\n%s", path, out, block)
			checked++
		}
	}
	assert.Positive(t, checked)
}

// Commands on the examples must succeed. The others need the reader's own files or
// servers, so they must only be commands with flags that exist.
func TestCommandsWork(t *testing.T) {
	bin := filepath.Dir(testenv.Stormhost(t))
	command := regexp.MustCompile(`(?m)^(echo [^|]*\| )?stormhost (.*\\\n)*.*`)
	for path, text := range pages(t) {
		for _, line := range command.FindAllString(strings.Join(blocks(text, "sh"), ""), -1) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				if !strings.Contains(line, "examples/") || strings.Contains(line, "--nimbus") {
					line = regexp.MustCompile(`(?m) +(--|[|>#&]+) .*|$`).ReplaceAllString(strings.ReplaceAll(line, "\\\n", ""), "") + " --help"
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				cmd := exec.CommandContext(ctx, "sh", "-c", line)
				cmd.Dir, cmd.Env = "..", testenv.Environ("PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
				out, err := cmd.CombinedOutput()
				assert.NoError(t, err, "%s\n%s", line, out)
			})
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`[^\w -]`)
	for path, text := range pages(t) {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, path) || match[2] == "" {
				continue
			}
			page, err := os.ReadFile(target)
			require.NoError(t, err)
			var anchors []string
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(page), -1) {
				anchors = append(anchors, "#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", path, target)
		}
	}
}

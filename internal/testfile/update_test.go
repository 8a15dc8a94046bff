package testfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/flux"
)

// updated returns a file after --update, and the error of that.
func updated(t *testing.T, source string) (string, error) {
	t.Helper()
	path := write(t, source)
	f, err := Load(t.Context(), path, flux.Options{}, true)
	require.NoError(t, err)
	results := slices.Collect(f.Run(t.Context(), Options{Update: true}))
	for _, r := range results {
		require.Empty(t, r.Failure)
	}
	updateErr := f.Update(results)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(after), updateErr
}

func TestUpdateChangesOnlyExpectations(t *testing.T) {
	const head = "---\n---\ntopology:    .   # aligned\ncases:\n- name: >\n    folded\n    😀\n"
	long := strings.Repeat("long ", 20) + "😀"
	for name, row := range map[string][2]string{
		"comments in a list": {
			"  component: count\n  steps:\n  - send: [a]\n    emits: # all\n      # first\n      - - '#'  # second\n        - it's  # last\n\n\n    acks: [1]\n",
			"  component: count\n  steps:\n  - send: [a]\n    # all\n    # first\n    # second\n    emits: [[\"a\", 1]]  # last\n\n\n    acks: [1]\n",
		},
		"a long list": {
			"  component: count\n  steps:\n  - emits: [] # note\n    send: [" + long + "]\n",
			"  component: count\n  steps:\n  - emits: # note\n      - [\"" + long + "\", 1]\n    send: [" + long + "]\n",
		},
		"a flow map": {
			"  steps: [{send: [😀]}, {send: [" + long + "], }]\n",
			"  steps: [{send: [😀], emits: {count: [[\"😀\", 1]]}, acks: [1]}, {send: [" + long + "], emits: {count: [[\"" + long + "\", 1]]}, acks: [2], }]\n",
		},
		"no last newline": {
			"  steps:\n  - send:\n    - a",
			"  steps:\n  - send:\n    - a\n    emits:\n      count: [[\"a\", 1]]\n    acks: [1]\n",
		},
		"a later document": {
			"  steps: [{send: [a], acks: []}]\n---\n# notes\n",
			"  steps: [{send: [a], acks: [1]}]\n---\n# notes\n",
		},
		"a block of output": {
			"  output: | # was\n    # text\n    more\n  steps: [{send: [a]}]\n",
			"  # was\n  output: \"\"\n  steps: [{send: [a]}]\n",
		},
		"a merged step": {
			"  steps:\n  - &first {send: [a], acks: [1]}\n  - <<: *first\n",
			"  steps:\n  - &first {send: [a], acks: [1]}\n  - <<: *first\n    acks: [2]\n",
		},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				after, err := updated(t, strings.ReplaceAll(head+row[0], "\n", newline))
				require.NoError(t, err)
				assert.Equal(t, strings.ReplaceAll(head+row[1], "\n", newline), after)
			})
		}
	}
}

func TestUpdateLeavesAloneWhatAnAnchorShares(t *testing.T) {
	for name, cases := range map[string]string{
		"an expectation": "- {name: a, steps: [{send: [a], acks: &none []}]}",
		"a step":         "- {name: a, steps: [&s {send: [a], acks: [1]}, *s]}",
		"steps":          "- {name: a, steps: &s [{send: [a], acks: []}]}\n- {name: b, steps: *s}",
		"a case":         "- &c {name: a, steps: [{send: [a], acks: []}]}\n- {<<: *c, name: b}",
		"an emit":        "- {name: a, component: count, steps: [{send: [a], emits: [&e [b, 1]]}, {send: [b], emits: [*e]}]}",
	} {
		t.Run(name, func(t *testing.T) {
			source := "topology: .\ncases:\n" + cases
			after, err := updated(t, source)
			assert.ErrorContains(t, err, "YAML anchor")
			assert.Equal(t, source, after)
		})
	}
}

func TestUpdateKeepsTheExpectationsThatAMergeBrings(t *testing.T) {
	_, err := rewrite("a: &a {emits: {x: [], y: []}}\nb: {<<: *a}\n", []update{{owner: []string{"b"}, path: []string{"emits", "x"}, value: "[[1]]"}})
	assert.ErrorContains(t, err, "YAML anchor")
}

func TestUpdateWritesThroughALink(t *testing.T) {
	target := write(t, stale)
	link := filepath.Join(filepath.Dir(target), "link.yaml")
	require.NoError(t, os.Symlink(target, link))
	f, err := Load(t.Context(), link, flux.Options{}, true)
	require.NoError(t, err)
	require.NoError(t, f.Update(slices.Collect(f.Run(t.Context(), Options{Update: true}))))
	after, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Contains(t, string(after), `[["é", 1]]`)
}

package conformance_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// each runs subtests side by side, on more than the cores: most of them wait for
// a child that hangs.
func each[T any](t *testing.T, items []T, name func(T) string, test func(*testing.T, T)) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error {
			t.Run(name(item), func(t *testing.T) { test(t, item) })
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

func allCases(t *testing.T, reference bool) (all []conformance.Case) {
	for _, spout := range []bool{false, true} {
		cases, err := conformance.Cases(conformance.Options{Spout: spout, Reference: reference})
		require.NoError(t, err)
		all = append(all, cases...)
	}
	return all
}

func caseID(c conformance.Case) string { return c.ID }

func broken(t *testing.T, kind, fault string) *shell.Cmd {
	return shell.Command(testenv.Python(t), "-S", "testdata/broken.py", kind, fault)
}

// ordinary describes broken.py as a user would describe a component.
func ordinary(kind string) conformance.Options {
	value := []string{"value"}
	opts := conformance.Options{
		Spout:   kind == "spout",
		Outputs: map[string][]string{"default": value, "other": value, "direct": value},
		Config:  topology.Config{"reference.plan": [][]string{{"emit", "café"}, {"emit", "b"}, {"emit", "c"}}},
	}
	if !opts.Spout {
		opts.Inputs = [][]any{{"echo", "hello"}}
	}
	return opts
}

func check(t *testing.T, cmd *shell.Cmd, opts conformance.Options) *conformance.Report {
	t.Helper()
	report, err := conformance.Check(t.Context(), cmd, opts)
	require.NoError(t, err)
	return report
}

func TestEveryCaseCatchesItsBrokenChild(t *testing.T) {
	t.Parallel()
	general := map[string]bool{}
	for _, c := range allCases(t, false) {
		general[c.ID] = true
	}
	each(t, allCases(t, true), caseID, func(t *testing.T, c conformance.Case) {
		kind, name, _ := strings.Cut(c.ID, "/")
		opts := ordinary(kind)
		switch {
		case !general[c.ID]:
			opts = conformance.Options{Spout: opts.Spout, Reference: true}
		case strings.HasPrefix(name, "tick/"):
			opts.Config[topology.KeyTickPeriod] = 1
		case c.ID == "bolt/frame/utf8":
			opts.Inputs = [][]any{{"echo", "café"}}
		}
		opts.Run, opts.Timeout = []string{c.ID}, 3*time.Second

		report := check(t, broken(t, kind, name), opts)

		require.Len(t, report.Results, 1)
		r := report.Results[0]
		require.Equal(t, c.Severity, r.Status, "%s", r)
		assert.Equal(t, c.Severity == conformance.Fail, report.Err() != nil)
		for _, part := range []string{r.Rule, r.Want, r.Got, r.Hint} {
			assert.NotEmpty(t, part, "%s", r)
		}
		assert.Contains(t, r.Rerun, c.ID)
	})
}

// Without this, a case could catch broken.py for some other fault than its own.
func TestTheUnbrokenChildPasses(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"bolt", "spout"} {
		report := check(t, broken(t, kind, "none"), conformance.Options{
			Spout: kind == "spout", Reference: true, Strict: true, Config: topology.Config{topology.KeyTickPeriod: 1},
		})
		require.NoError(t, report.Err())
	}
}

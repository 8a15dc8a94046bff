package conformance_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/check.md")

const manual = "../docs/check.md"

// An adapter is one column of the matrix.
type adapter struct {
	name    string
	command func(t *testing.T) *shell.Cmd // without "bolt" or "spout"
}

// scripted runs a reference script in a folder of its own, beside Apache's adapters or none.
func scripted(program, script string, apache bool) func(*testing.T) *shell.Cmd {
	return func(t *testing.T) *shell.Cmd {
		testenv.Need(t, program)
		cmd := shell.Command(program, script)
		cmd.Dir = t.TempDir()
		require.NoError(t, os.CopyFS(cmd.Dir, os.DirFS("testdata/reference")))
		if apache {
			require.NoError(t, os.CopyFS(cmd.Dir, os.DirFS(testenv.ApacheAdapters(t))))
		}
		return cmd
	}
}

var adapters = append(ownAdapters, othersAdapters...)

var ownAdapters = []adapter{
	{"storm.py", scripted("python3", "reference.py", false)},
	{"storm.js", scripted("node", "reference.js", false)},
	{"storm.rb", scripted("ruby", "reference.rb", false)},
	{"shell.Serve", func(t *testing.T) *shell.Cmd {
		return shell.Command(testenv.Binary(t, "conformance/testdata/reference"))
	}},
}

var othersAdapters = []adapter{
	{"Apache storm.py", scripted("python3", "reference.py", true)},
	{"Apache storm.js", scripted("node", "reference.js", true)},
	{"Apache storm.rb", scripted("ruby", "reference.rb", true)},
	{"pystorm", func(t *testing.T) *shell.Cmd {
		return shell.Command(filepath.Join(testenv.Virtualenv(t), "bin", "python"), "testdata/reference/reference_pystorm.py")
	}},
}

func (a adapter) check(t *testing.T, kind string) *conformance.Report {
	cmd := a.command(t)
	cmd.Args = append(cmd.Args, kind)
	return check(t, cmd, conformance.Options{Spout: kind == "spout", Reference: true})
}

// TestMatrix checks the reference components on every adapter, and that the
// manual shows the results.
func TestMatrix(t *testing.T) {
	t.Parallel()
	columns := make([]map[string]conformance.Status, len(adapters))
	each(t, adapters, func(a adapter) string { return a.name }, func(t *testing.T, a adapter) {
		column := map[string]conformance.Status{}
		for _, kind := range []string{"bolt", "spout"} {
			report := a.check(t, kind)
			assert.NoError(t, report.Err())
			for _, r := range report.Results {
				column[r.ID] = r.Status
			}
		}
		columns[slices.IndexFunc(adapters, func(b adapter) bool { return b.name == a.name })] = column
	})
	if slices.ContainsFunc(columns, func(c map[string]conformance.Status) bool { return c == nil }) {
		return // An adapter was skipped, which its subtest reports.
	}
	marks := map[conformance.Status]string{conformance.Pass: "ok", conformance.Warn: "**warn**", conformance.Fail: "**FAIL**", conformance.NotRun: "-"}
	header := []string{"case"}
	for _, a := range adapters {
		header = append(header, a.name)
	}
	var rows [][]string
	others := 0
	for _, c := range allCases(t, true) {
		row := []string{"`" + c.ID + "`"}
		for _, column := range columns {
			row = append(row, marks[column[c.ID]])
		}
		if same := slices.Compact(slices.Clone(row[1:])); slices.Equal(same, []string{"ok"}) {
			others++
		} else if !slices.Equal(same, []string{"-"}) {
			rows = append(rows, row)
		}
	}
	rows = append(rows, append([]string{fmt.Sprintf("%d other cases", others)}, slices.Repeat([]string{"ok"}, len(adapters))...))
	expectTable(t, "matrix", header, rows)
}

func TestTheManualListsEveryCase(t *testing.T) {
	for name, reference := range map[string]bool{"cases": false, "reference-cases": true} {
		var rows [][]string
		for _, c := range allCases(t, reference) {
			if reference && slices.ContainsFunc(allCases(t, false), func(g conformance.Case) bool { return g.ID == c.ID }) {
				continue
			}
			kind, id, _ := strings.Cut(c.ID, "/")
			row := []string{"`" + id + "`", kind, string(c.Severity), strings.ReplaceAll(c.Rule, `\`, `\\`)}
			if i := slices.IndexFunc(rows, func(r []string) bool { return r[0] == row[0] && slices.Equal(r[2:], row[2:]) }); i >= 0 {
				rows[i][1] = "both"
			} else {
				rows = append(rows, row)
			}
		}
		expectTable(t, name, []string{"case", "for", "if broken", "rule"}, rows)
	}
}

// expectTable compares a table with the one after the comment of that name in the manual.
func expectTable(t *testing.T, name string, header []string, rows [][]string) {
	t.Helper()
	want := "<!-- " + name + " -->\n"
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		want += "| " + strings.Join(row, " | ") + " |\n"
	}
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	table := regexp.MustCompile(`<!-- ` + name + ` -->\n(\|.*\n)*`)
	if *update {
		require.NoError(t, os.WriteFile(manual, table.ReplaceAllLiteral(page, []byte(want)), 0o644))
		return
	}
	assert.Equal(t, want, string(table.Find(page)), "run: go test ./conformance -update")
}

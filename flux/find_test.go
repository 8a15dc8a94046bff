package flux_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/flux"
)

func TestChildStartsWhereItsScriptLies(t *testing.T) {
	dir := enter(t, `
-- p/a.py --
-- p/resources/a.py --
-- p/resources/b.js --
-- p/multilang/resources/pkg/c.py --
-- multilang/resources/d.rb --
-- p/src/shop/parts.py --
-- p/src/main/resources/resources/bin/e --
`)
	for command, want := range map[string]string{
		"python3 a.py":                    "p",
		"python3.11 -u -W ignore a.py x":  "p",
		"node --require hook.js b":        "p/resources",
		"node --title bolt b.js":          "p/resources",
		"env A=1 node b.js":               "p/resources",
		"python -m pkg.c":                 "p/multilang/resources",
		"python -m installed":             "p",
		"ruby -I lib -Ilib d.rb":          "multilang/resources",
		"bin/e":                           "p/src/main/resources/resources",
		"streamparse_run shop.parts.Sum":  "p/src",
		"streamparse_run installed.Sum":   "p",
		"sh -ec b.js":                     "p",
		"python3 -uc pass":                "p",
		"node --eval=1 gone.js":           "p",
		"tool --write not-yet-written.py": "p",
	} {
		cmd, err := flux.Command(strings.Fields(command), "p", flux.Options{Lookup: flux.LookupScripts})
		require.NoError(t, err, command)
		assert.Equal(t, filepath.Join(dir, want), cmd.Dir, command)
		assert.Equal(t, strings.Fields(command), cmd.Args)
	}
	cmd, err := flux.Command([]string{"python3", "a.py"}, "p", flux.Options{Resources: "p/resources"})
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "p/resources"), cmd.Dir)
	cmd, err = flux.Command([]string{"python3", "pkg/c.py"}, "p/src/main/resources", flux.Options{})
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "p/multilang/resources"), cmd.Dir)
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	dir := enter(t, `
spouts:
  - {id: a, command: [sh, spilt.sh]}
  - {id: b, command: [no-such-program, split.sh]}
  - {id: c, command: [./split.sh]}
  - {id: d, command: [split.sh]}
  - {id: e, command: [sh, split.sh], dir: gone}
  - {id: f, builtin: lines, with: {path: gone.txt}}
  - {id: g, command: [tool], env: {PATH: bin}}
-- split.sh --
-- bin/tool --
`)
	got := strings.Split(strings.ReplaceAll(mistakes(t, flux.Options{}), dir, "DIR"), "\n")

	require.Len(t, got, 6)
	assert.Equal(t, []string{
		`2:27: there is no script "spilt.sh" in DIR; did you mean "split.sh"?`,
		`3:23: there is no program "no-such-program" on the PATH`,
		`4:23: ./split.sh is not executable; run chmod +x on it, or put its interpreter first`,
		`5:23: there is no program "split.sh" on the PATH; for the file of that name write ./split.sh, or put its interpreter first`,
		`6:43: there is no folder gone`,
	}, got[:5])
	assert.Regexp(t, `^7:42: .*DIR/gone.txt`, got[5])
	assert.Len(t, load(t, shapeOnly).Topology.Nodes, 7)
}

func TestScriptThatTheSystemCannotStart(t *testing.T) {
	enter(t, "spouts: [{id: s, command: [bin/s.py]}]\n")
	for script, want := range map[string]string{
		"#!/usr/bin/env python3\r\n":   "the #! line of bin/s.py ends in CRLF",
		"#!/bin/sh\r\n":                "ends in CRLF",
		"\ufeff#!/bin/sh\n":            "bin/s.py has a byte order mark before its #!",
		"import storm\n":               "bin/s.py has no #! line",
		"#!/usr/bin/perl -w\r\n":       "",
		"#!/usr/bin/env python3\n\r\n": "",
	} {
		add(t, "-- bin/s.py --\n"+script)
		if want == "" {
			load(t, flux.Options{})
		} else {
			assert.Contains(t, mistakes(t, flux.Options{}), want)
		}
	}
}

func TestWhichPython(t *testing.T) {
	dir := enter(t, `
-- bin/python3 --
-- active/bin/python --
-- asked/bin/python --
-- asked/bin/streamparse_run --
#!/moved/bin/python
-- my env/bin/python --
-- my env/bin/streamparse_run --
#!/bin/sh
'''exec' "/my env/bin/python" "$0" "$@"
`)
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	program := func(name, python string) string {
		cmd, err := flux.Command([]string{name}, ".", flux.Options{Python: python})
		if err != nil {
			return err.Error()
		}
		return strings.ReplaceAll(strings.Join(cmd.Args, " "), dir+string(os.PathSeparator), "")
	}

	assert.Equal(t, "python3", program("python", ""))
	assert.Contains(t, program("streamparse_run", ""), "activate the virtualenv that has streamparse")
	add(t, "-- .venv/bin/python --\n")
	assert.Equal(t, ".venv/bin/python", program("python3", ""))
	assert.Equal(t, ".venv/bin/python -m streamparse.run", program("streamparse_run", ""))
	t.Setenv("VIRTUAL_ENV", filepath.Join(dir, "active"))
	assert.Equal(t, "active/bin/python", program("python", ""))
	assert.Equal(t, "asked/bin/python", program("python", "asked"))
	assert.Equal(t, "asked/bin/python asked/bin/streamparse_run", program("streamparse_run", "asked/bin/python"))
	assert.Equal(t, "my env/bin/python my env/bin/streamparse_run", program("streamparse_run", "my env"))
	assert.Equal(t, "--python: gone is neither a program nor a virtualenv", program("python", "gone"))
}

package protocol_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

var (
	adapterInterpreters = map[string]string{"py": "python3", "js": "node", "rb": "ruby"}
	awkwardValues       = []string{
		`""`, `"é😀"`, `"\"\\\n\u0000"`, `"\nend\n"`, `-1.5`, `9007199254740991`, `true`, `null`, `[[],{}]`, `{"a":[1,{"id":"2"}]}`,
	}
)

// trials are named after the components that must pass them.
var trials = map[string]trial{
	"Split": {
		inputs:  []string{`"to be"`, `""`, `"a bad word"`},
		emitted: onDefault(`"to"`, `"be"`, `"a"`, `"bad"`, `"word"`),
		failed:  []string{`"a bad word"`},
	},
	"Repeat": {inputs: awkwardValues, emitted: onDefault(awkwardValues...)},
	"Ask": {
		inputs:  []string{`1`, `2`},
		emitted: []string{`default 1`, `default 2`, `other [4,5,6]`, `other [4,5,6]`},
	},
	"Direct": {
		inputs:  []string{`"a"`, `"bad"`},
		emitted: []string{`direct "a"`, `direct "bad"`},
		failed:  []string{`"bad"`},
	},
	"Refuse": {inputs: []string{`"yes"`, `"no"`, `"still"`}, failed: []string{`"no"`}},
	"Pair": {
		inputs:  []string{`"go"`, `"od"`, `"b"`, `"ad"`},
		emitted: onDefault(`"good"`, `"bad"`),
		failed:  []string{`"b"`, `"ad"`},
	},
	"Tick": {inputs: []string{`"held"`}, config: topology.Config{topology.KeyTickPeriod: 1}, emitted: onDefault(`1`)},
	"Describe": {
		inputs:  []string{`1`},
		config:  topology.Config{"greeting": "grüß"},
		emitted: onDefault(`["grüß","child","in","default",3]`),
		logged:  "level=WARN msg=described",
	},
	"Replay": {emitted: append(onDefault(`"a"`, `"bad"`, `"c"`, `"again"`),
		`other [4,5,6]`, `other [4,5,6]`, `other [4,5,6]`, `other ["acked",0]`, `other ["acked","one"]`, `other ["acked",2]`)},
	// Like a loop over a Kafka consumer, it never leaves next.
	"Consumer": {endless: true, emitted: countTo(3000)},
}

func onDefault(values ...string) (emitted []string) {
	for _, value := range values {
		emitted = append(emitted, "default "+value)
	}
	return emitted
}

func countTo(limit int) (emitted []string) {
	for n := range limit {
		emitted = append(emitted, fmt.Sprint("default ", n))
	}
	return emitted
}

func TestScriptGivesTheSameTuplesUnderEitherAdapter(t *testing.T) {
	t.Parallel()
	for ext, program := range adapterInterpreters {
		for _, adapter := range []string{"ours", "apache"} {
			run := func(name string, tr trial) {
				t.Run(ext+"/"+adapter+"/"+name, func(t *testing.T) {
					t.Parallel()
					testenv.Need(t, program)
					cmd := shell.Command(program, "components."+ext, name)
					cmd.Dir = t.TempDir()
					copyInto(t, cmd.Dir, "testdata/adapters/components."+ext)
					if adapter == "apache" {
						copyInto(t, cmd.Dir, filepath.Join(testenv.ApacheAdapters(t), "storm."+ext))
					}
					tr.run(t, cmd)
				})
			}
			run("Whose", trial{inputs: []string{`1`}, emitted: onDefault(`"` + adapter + `"`)})
			for name, tr := range trials {
				run(name, tr)
			}
		}
	}
}

func TestAdditionsOfOurAdapters(t *testing.T) {
	t.Parallel()
	additions := map[string]trial{
		"Five":    {emitted: onDefault("1", "2", "3", "4", "5"), logged: "acked 5"}, // it ends with finish
		"Prints":  {inputs: []string{`1`}, logged: "from a subprocess"},
		"Cleanup": {inputs: []string{`1`}, emitted: onDefault(`"last"`), printed: strings.Repeat("é", 100000) + "\ntotal"},
	}
	for ext, program := range adapterInterpreters {
		t.Run(ext, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, program)
			script := shell.Cmd{Args: []string{program, "scenarios." + ext}, Dir: "../resources/testdata"}
			runTrials(t, additions, script, "Five", "Prints", "Cleanup")
		})
	}
}

func copyInto(t *testing.T, dir, file string) {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(file)), content, 0o600))
}

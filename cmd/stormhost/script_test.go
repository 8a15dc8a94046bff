package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// TestScripts runs the command lines in testdata/script as a user would type them.
// In a script, "need PROGRAM..." skips it where those are missing.
func TestScripts(t *testing.T) {
	testenv.Python(t)
	bin := filepath.Dir(testenv.Stormhost(t))
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("EXAMPLES", examples)
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need": func(ts *testscript.TestScript, _ bool, programs []string) {
				testenv.Need(ts.Value("t").(testing.TB), programs...)
			},
		},
	})
}

package protocol_test

import (
	"path/filepath"
	"testing"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

const foreignDir = "testdata/foreign"

func TestPystorm(t *testing.T) {
	t.Parallel()
	script := shell.Cmd{Dir: foreignDir, Args: []string{filepath.Join(testenv.Virtualenv(t), "bin", "python"), "pystorm_components.py"}}
	runTrials(t, trials, script, "Split", "Repeat", "Ask", "Direct", "Refuse", "Describe", "Replay", "Consumer")

	// The input ends while these bolts hold all of it.
	words := []string{`"a"`, `"bad"`, `"a"`, `"b"`, `"bad"`}
	tickless := trial{inputs: words, emitted: onDefault(words...), failed: []string{`"bad"`, `"bad"`}}
	batching := tickless
	batching.config = topology.Config{topology.KeyTickPeriod: 1}
	// It replays a failed tuple three times.
	reliable := trial{emitted: onDefault(`"a"`, `"bad"`, `"bad"`, `"bad"`, `"bad"`)}
	own := map[string]trial{"Batching": batching, "Tickless": tickless, "Reliable": reliable}
	runTrials(t, own, script, "Batching", "Tickless", "Reliable")
}

func TestNodeStorm(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	script := shell.Cmd{Dir: foreignDir, Args: []string{"node", "node_storm.js"}, Env: map[string]string{"NODE_PATH": testenv.NodeModules(t)}}
	runTrials(t, trials, script, "Split", "Repeat", "Ask", "Direct", "Refuse", "Replay")
}

func TestPlainShell(t *testing.T) {
	t.Parallel()
	runTrials(t, trials, shell.Cmd{Dir: foreignDir, Args: []string{"sh", "plain.sh"}}, "Split", "Replay")
}

func TestPlainPHP(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "php")
	runTrials(t, trials, shell.Cmd{Dir: foreignDir, Args: []string{"php", "plain.php"}}, "Split", "Repeat", "Ask", "Replay")
}

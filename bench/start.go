package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// repeats is how many times as often as others the rows are measured that take milliseconds.
const repeats = 5

func measureStart(b *bench) []line {
	j := job{name: "start", workload: headline.entirely(sentences(1)).withChildren(1), table: true}
	onStorm := j
	onStorm.adapter, onStorm.cold = apache, true
	return []line{line{
		name: "start", what: "ms for one line: stormhost to its exit, a new JVM to the ack",
		standard: turns(1, b.probe(standardStorm, onStorm))[0].pick(outcome.milliseconds),
		own:      turns(b.rounds*repeats, b.probe(stormhost, j))[0].pick(outcome.milliseconds),
	}.atMost(100)}
}

// measureCounts is a check, not a race: timed runs compare only totals.
func measureCounts(b *bench) []line {
	j := job{workload: headline.entirely(sentences(5000)), adapter: apache, table: true}
	t := turns(1, b.probe(standardStorm, j), b.probe(stormhost, j))
	words := func(o outcome) float64 { return float64(len(o.Table)) }
	return []line{{name: "counts", what: "distinct words of 5,000 lines, each count checked", standard: t[0].pick(words), own: t[1].pick(words)}}
}

// timed returns a probe for the milliseconds of a command, whose output must hold want.
func timed(dir, stdin, want string, argv ...string) func() (float64, error) {
	return func() (float64, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
		start := time.Now()
		out, err := cmd.CombinedOutput()
		if err == nil && !bytes.Contains(out, []byte(want)) {
			err = fmt.Errorf("did not print %q", want)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
		return milliseconds(time.Since(start)), nil
	}
}

// timedStormhost is timed for the command stormhost.
func (b *bench) timedStormhost(dir, stdin, want string, args ...string) func() (float64, error) {
	if b.only == "storm" {
		return func() (float64, error) { return 0, errSkipped }
	}
	return timed(dir, stdin, want, append([]string{stormhostBin}, args...)...)
}

func measureFilter(b *bench) []line {
	frames := b.handshake() + `{"id":"1","comp":"source","stream":"default","task":1,"tuple":["hello storm"]}` + "\nend\n"
	t := turns(b.rounds*repeats,
		timed(b.path(string(shipped)), frames, `"storm"`, "python3", "split.py"),
		b.timedStormhost(b.path(string(ours)), "hello storm\n", `["storm"]`, "run", "--", "python3", "split.py"))
	return []line{line{
		name: "filter", what: "ms for `run -- CMD` on one line",
		reference: t[0].pick(same).noted("bare"), own: t[1].pick(same),
	}.within(30)}
}

func measureValidate(b *bench) []line {
	args := []string{"validate", "validate.yaml"}
	own := series{err: allChildren(os.DevNull, 5, 8, 12).write(b.path(string(ours), args[1]), append([]string{stormhostBin}, args...))}
	if own.err == nil {
		own = turns(b.rounds*repeats, b.timedStormhost(b.path(string(ours)), "", "", args...))[0].pick(same)
	}
	return []line{line{name: "validate", what: "ms to validate a file", own: own}.atMost(20)}
}

// measureStreamparse holds a run against the imports that no host can avoid:
// the topology's, and then those of its two components, side by side.
func measureStreamparse(b *bench) []line {
	dir := b.path("streamparse")
	load := func(module string) error {
		_, err := timed(dir, "", "", venvPython, "-B", "-c", "import sys; sys.path += ['src', 'topologies']; import "+module)()
		return err
	}
	imports := func() (float64, error) {
		start := time.Now()
		if err := load("words"); err != nil {
			return 0, err
		}
		var children errgroup.Group
		for range 2 {
			children.Go(func() error { return load("streamparse.run, components") })
		}
		err := children.Wait()
		return milliseconds(time.Since(start)), err
	}
	t := turns(b.rounds*2, imports,
		b.timedStormhost(dir, "", "got hello", "run", ".", "--max-tuples", "1", "--python", b.path(string(ours), venvPython)))
	return []line{line{
		name: "streamparse", what: "ms for a streamparse project and one tuple",
		reference: t[0].pick(same).noted("imports"), own: t[1].pick(same),
	}.within(150)}
}

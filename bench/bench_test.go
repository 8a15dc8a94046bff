package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func figures(values ...float64) series { return series{values: values} }

func TestVerdicts(t *testing.T) {
	storm := line{standard: figures(50, 50, 50), tuned: figures(100, 90, 110)}
	with := func(own, ceiling series) line {
		l := storm
		l.own, l.reference = own, ceiling
		return l
	}
	twice := entry{times: 2, ceiling: true}
	for name, c := range map[string]struct {
		line line
		want string
	}{
		"held, round by round":    {twice.judge(with(figures(200, 270, 220), figures(900))), "| 2 (2 to 3) | ≥ 2x | yes |"},
		"Storm's better setting":  {twice.judge(with(figures(150, 135, 165), figures(900))), "| 1.5 | ≥ 2x | **no** |"},
		"above the ceiling":       {twice.judge(with(figures(150), figures(170))), "is 88% | yes |"},
		"far below the ceiling":   {twice.judge(with(figures(140), figures(170))), "is 82% | **no** |"},
		"a ceiling does not help": {entry{times: 2}.judge(with(figures(150), figures(170))), "| ≥ 2x | **no** |"},
		"without Storm":           {twice.judge(line{own: figures(150), reference: figures(170)}), "| ≥ 2x |  |"},
		"one setting failed":      {twice.judge(line{tuned: series{err: io.EOF}, standard: figures(1), own: figures(9)}), "| **failed** |"},
		"at a limit":              {line{own: figures(10, 30, 90)}.atMost(30), "| 30 (10 to 90) |  | ≤ 30 | yes |"},
		"over a reference":        {line{own: figures(51), reference: figures(20)}.within(30), "| **no** |"},
	} {
		t.Run(name, func(t *testing.T) { assert.Contains(t, c.line.String(), c.want) })
	}
}

func TestCheckRefusesWrongCounts(t *testing.T) {
	check := func(spout counts, words int) error {
		return job{workload: headline}.check(outcome{Components: map[string]counts{source: spout, "count": {Received: words}}})
	}
	require.NoError(t, check(counts{Emitted: 10, Acked: 10}, 80))
	assert.ErrorContains(t, check(counts{Emitted: 10, Acked: 10}, 79), "gave 79 tuples")
	assert.ErrorContains(t, check(counts{Emitted: 10, Acked: 10}, 81), "gave 81 tuples")
	assert.ErrorContains(t, check(counts{Emitted: 10, Acked: 9}, 80), "9 were acked")
	assert.ErrorContains(t, check(counts{Emitted: 10, Acked: 10, Failed: 1}, 80), "1 failed")
	assert.ErrorContains(t, check(counts{}, 0), "emitted 0")

	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte("a b\na\n"), 0o644))
	require.NoError(t, checkTable(path, map[string]int{"a": 2, "b": 1}))
	assert.Error(t, checkTable(path, map[string]int{"a": 1, "b": 2}))
}

func TestClimbFindsTheBestNumberOfChildren(t *testing.T) {
	for want, rates := range map[int]map[int]float64{
		1: {1: 120, 2: 100, 4: 90},
		2: {1: 60, 2: 100, 4: 90},
		8: {2: 100, 4: 150, 8: 200, 16: 190},
	} {
		best, err := climb(2, func(n int) (lap, error) {
			require.Contains(t, rates, n, "a needless run")
			return lap{rate: rates[n], children: n}, nil
		})
		require.NoError(t, err)
		assert.Equal(t, lap{rate: rates[want], children: want}, best)
	}
}

func TestTurnsAlternate(t *testing.T) {
	order := ""
	probe := func(name string, err error) func() (float64, error) {
		return func() (float64, error) {
			order += name
			return float64(len(order)), err
		}
	}
	trials := turns(3, probe("a", nil), probe("b", nil), probe("x", io.EOF), once(probe("o", nil)))
	assert.Equal(t, "abxoabab", order)
	assert.Equal(t, figures(1, 5, 7), trials[0].pick(same))
	assert.Equal(t, series{err: io.EOF}, trials[2].pick(same))
	assert.Equal(t, figures(4), trials[3].pick(same))
}

func TestFailedRowDoesNotStopTheRest(t *testing.T) {
	yielding := func(l line) row { return row{section: "S", measure: func(*bench) []line { return []line{l} }} }
	var tables, log strings.Builder
	err := new(bench).measure([]row{
		yielding(line{name: "bad", own: series{err: errors.New("it broke")}}),
		yielding(line{name: "good", own: figures(1234567)}),
	}, &tables, &log)
	assert.ErrorContains(t, err, "could not be measured: 1")
	assert.Contains(t, log.String(), "bad: it broke")
	assert.Regexp(t, `\| bad .* FAILED .*\n\| good .* 1\.23M `, tables.String())
}

func TestSelection(t *testing.T) {
	names := func(args ...string) (names []string) {
		o, err := parseOptions(args)
		require.NoError(t, err)
		for _, r := range o.selected() {
			names = append(names, r.names...)
		}
		return slices.DeleteFunc(names, func(name string) bool { return !o.wants(name) })
	}
	assert.Equal(t, []string{"start", "split/py/ours", "split/py/apache", "split/py/on-storm"}, names("split/py", "-rounds", "1", "start"))
	assert.NotContains(t, names(), "soak/host")
	assert.Contains(t, names("-soak"), "soak/host")
	assert.Equal(t, []string{"soak/host", "soak/children"}, names("soak"))

	_, err := parseOptions([]string{"start", "nothing"})
	assert.ErrorContains(t, err, `no row matches "nothing"`)
}

func TestWorkspaceSparesOtherFolders(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	assert.ErrorContains(t, renew(dir), "did not make")

	dir = filepath.Join(dir, "new")
	require.NoError(t, renew(dir))
	require.NoError(t, renew(dir))
}

// TestStormhostSide runs bench's scripts and files for real, and ignores the time.
func TestStormhostSide(t *testing.T) {
	testenv.ApacheAdapters(t)
	o, err := parseOptions([]string{"-only", "stormhost", "-dir", t.TempDir(), "counts"})
	require.NoError(t, err)
	require.NoError(t, prepare(o))
	b := &bench{options: o}
	for name, work := range map[string]workload{
		"headline": headline.entirely(sentences(300)),
		"batching": batching.entirely(sentences(2500)),
		"nested":   records(input{"nested", 100, nestedRecords}),
	} {
		_, err := b.run(stormhost, job{workload: work, table: name == "headline"})
		assert.NoError(t, err, name)
	}
}

package console

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

type live interface {
	Live(render func(width, height int) []string) (stop func())
}

// steady returns the snapshots of a run that does the same in each second, and
// is a second further at each call. The last bolt is the slow one.
func steady(total float64, bolts ...string) func() runtime.Stats {
	var n int64
	return func() runtime.Stats {
		n++
		s := runtime.Stats{State: runtime.Running, Elapsed: time.Duration(n) * time.Second}
		counts := runtime.Counts{Received: 1500 * n, Emitted: 1500 * n, Acked: 1500 * n, Queued: 7, Pending: 3, Samples: n, Latency: s.Elapsed / 400}
		spout := runtime.TaskStats{Up: true}
		if total > 0 {
			spout.Metrics = map[string]runtime.Metric{topology.MetricProgressDone: {Last: float64(n)}, topology.MetricProgressTotal: {Last: total}}
		}
		s.Components = append(s.Components, runtime.ComponentStats{ID: "lines", IsSpout: true, Counts: counts, Tasks: []runtime.TaskStats{spout}})
		for i, id := range bolts {
			if i == len(bolts)-1 {
				counts.Busy, counts.Restarts = s.Elapsed, 1
			}
			s.Components = append(s.Components, runtime.ComponentStats{ID: id, Counts: counts, Tasks: []runtime.TaskStats{{Up: true, Counts: counts}}})
		}
		return s
	}
}

func TestStatusLines(t *testing.T) {
	assert.Equal(t, []string{
		"words  █████████░░░░░░░░░░░░░░░░░░░░░░░░░░░░  25%  1.5k tuples/s  3s left",
		"                 in/s   out/s  latency  queued  pending",
		"  lines             -    1.5k    2.5ms       -        3",
		"  分割           1.5k    1.5k    2.5ms       7        3",
		`  a\x1b[2J\nb    1.5k    1.5k    2.5ms       7        3  1 restart, bottleneck`,
	}, newStatus("words", steady(4, "分割", "a\x1b[2J\nb"), style{}).lines(79, 20))

	assert.Equal(t, []string{
		"words  running  1s",
		"           in/s   out/s",
		"  lines       -    1.5k",
		"  slow     1.5k    1.5k  1 restart, bottleneck",
		"  and 3 more",
	}, newStatus("words", steady(0, "a", "b", "c", "slow"), style{}).lines(50, 5))
}

func TestWritesScrollAboveTheDisplayAndOnlyTheSummaryStays(t *testing.T) {
	w := openWindow(t, 80, 120)
	s := NewScreen(w.tty, w.tty)
	stop := s.Watch("words", steady(0, "split"))
	stopLive := s.Stdout.(live).Live(func(int, int) []string { return []string{strings.Repeat("table ", 100)} })
	w.await(`^\ntable .*\n\nwords  running.*\n.*in/s.*\n  lines.*\n  split.*$`)

	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() { fmt.Fprintf(s.Stdout, "result %d\n", i) })
		writers.Go(func() { fmt.Fprintf(s.Stderr, "log %d\n", i) })
	}
	writers.Wait()
	fmt.Fprint(s.Stdout, "in two ")
	fmt.Fprint(s.Stdout, "parts\n")
	const written = `^((result|log) \d+\n){100}in two parts\n`
	w.await(written + `\ntable .*\n\nwords  running.*\n.*\n.*\n.*$`)
	stopLive()
	w.await(written + `\nwords  running.*\n.*\n.*\n.*$`)

	stop()
	w.finish()
	assert.Regexp(t, written+`\nwords  [\d,]+ tuples in \S+ \(1.5k/s\)\n +received +emitted +acked +latency\n  lines .*\n  split .*1 restart, bottleneck$`, w.text())
}

func TestTheDisplayNeverOutgrowsTheTerminal(t *testing.T) {
	s := NewScreen(nil, nil)
	s.attended = true
	tall := &panel{func(_, height int) []string { return make([]string, height+5) }}
	for _, side := range []int{1, 2, 3, 5, 8, 24, 70} {
		s.tty = openWindow(t, side, side).tty
		for _, panels := range [][]*panel{nil, {tall}, {tall, tall, tall}} {
			lines := s.compose(newStatus("words", steady(9, strings.Fields(strings.Repeat("bolt ", 30))...), s.style), panels)
			assert.Less(t, len(lines), side)
			for _, line := range lines {
				assert.Less(t, columns(line), side)
			}
		}
	}
}

func TestEscapeCodes(t *testing.T) {
	for name, c := range map[string]struct {
		variable, value string
		want            []string // the last letters of all codes
	}{
		"colour":   {"NO_COLOR", "", []string{"A", "J", "K", "m"}},
		"NO_COLOR": {"NO_COLOR", "1", []string{"A", "J", "K"}},
		"dumb":     {"TERM", "dumb", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			w := openWindow(t, 80, 24)
			stop := NewScreen(w.tty, w.tty).Watch("words", steady(1000, "split"))
			if c.want != nil {
				w.await("left")
			}
			stop()
			raw := w.finish()
			assert.Contains(t, raw, "tuples in")
			for _, letter := range c.want {
				code := regexp.MustCompile(`\x1b\[\d*` + letter)
				assert.Regexp(t, code, raw)
				raw = code.ReplaceAllString(raw, "")
			}
			assert.NotContains(t, raw, "\x1b")
		})
	}
}

func TestTheFirstResultInAPipeRetiresTheDisplay(t *testing.T) {
	w := openWindow(t, 80, 24)
	reader, pipe, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer pipe.Close()
	s := NewScreen(pipe, w.tty)
	assert.NotImplements(t, (*live)(nil), s.Stdout)
	defer s.Watch("words", steady(1000, "split"))()
	w.await("left")

	fmt.Fprintln(s.Stdout, "result")
	fmt.Fprintln(w.tty, "from the pipe's reader")
	fmt.Fprintln(s.Stderr, "log")
	w.await("^from the pipe's reader\nlog$")
}

func TestFormats(t *testing.T) {
	for n, want := range map[float64]string{0: "0", 0.26: "0.3", 9.97: "10", 999.4: "999", 999.6: "1k", 12345: "12.3k", 999_600: "1M", 2.5e9: "2.5G"} {
		assert.Equal(t, want, compact(n))
	}
	assert.Equal(t, "1.23ms", latency(1234567))
	assert.Equal(t, "\x1b[1ma語\x1b[m", clip("\x1b[1ma語語\x1b[mb", 4))
}

package web

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// A tab is Chromium with one page open.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	testenv.Need(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, closeBrowser := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return tab{t, ctx}
}

func (b tab) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, action))
}

func evaluate[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// await waits until the text of the first element that a selector finds matches a pattern.
func (b tab) await(selector, pattern string) {
	b.t.Helper()
	text := fmt.Sprintf(`document.querySelector(%q)?.textContent ?? ""`, selector)
	if !evaluate[bool](b, fmt.Sprintf(`new Promise((resolve) => {
		const check = () => new RegExp(%q, "s").test(%s) && resolve(true);
		new MutationObserver(check).observe(document, {subtree: true, childList: true, characterData: true});
		setTimeout(resolve, 30000, false);
		check();
	})`, pattern, text)) {
		b.t.Fatalf("%s never matched %s; it is %q", selector, pattern, evaluate[string](b, text))
	}
}

// complaints returns what the page has written to the console, which includes
// exceptions, failed requests and breaches of its security policy.
func (b tab) complaints() func() []string {
	messages := chromedp.Console(b.ctx)
	return func() (all []string) {
		evaluate[bool](b, `console.log("the end") ?? true`)
		for message, err := range messages {
			require.NoError(b.t, err)
			if message.Text == "the end" {
				break
			}
			all = append(all, message.String())
		}
		return all
	}
}

// startRun runs the topology in testdata, whose bolt obeys the lines written to input.
func startRun(t *testing.T) (url string, input io.WriteCloser, cmd *exec.Cmd) {
	cmd = exec.CommandContext(t.Context(), testenv.Stormhost(t), "run", "testdata", "--http", "0", "--retries", "0")
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	first, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	go io.Copy(io.Discard, stderr) //nolint:errcheck // It ends with the process.
	url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(first)
	require.NotEmpty(t, url, first)
	return url, input, cmd
}

func TestThePageFollowsARealRun(t *testing.T) {
	b := openTab(t)
	url, input, cmd := startRun(t)
	complaints := b.complaints()
	b.do(chromedp.Navigate(url))
	b.await("#state", "^running$")
	b.await("#figures", "Input0/s0 tuples")

	brake := t.TempDir()
	go fmt.Fprint(input, "measure 4\nmeasure 3\n"+strings.Repeat("dawdle "+brake+"\n", 4998))
	b.await("#graph .label .figure", `^[1-9][\d.]*/s$`)
	b.await("#graph .node.bottleneck .name", "^<i>obey</i>$")
	b.await("#tasks tbody", `pid \d+.*\d+%[\d.]+ MiB`)
	b.await("#reported tbody", `^rows "read"\d37$`)
	require.NoError(t, os.Remove(brake))
	b.await("#components tbody tr:last-child", `5,0005,000`)
	assert.Regexp(t, `^M[\d.,]+L`, evaluate[string](b, `document.querySelector("#charts .trace").getAttribute("d")`))

	metrics := get(t, url+"metrics").body
	assert.Regexp(t, `stormhost_tuples_acked_total\{component="<i>obey</i>",task="\d",topology="<b>watched</b>"} 5000\n`, metrics)
	assert.Regexp(t, `stormhost_stream_tuples_total\{from="<i>obey</i>",stream="default",to="count",.*} 5000\n`, metrics)
	assert.Regexp(t, `stormhost_component_metric_total\{component="<i>obey</i>",name="rows \\"read\\"",.*} 7\n`, metrics)
	assert.Regexp(t, `stormhost_child_resident_memory_bytes\{component="<i>obey</i>",.*} [1-9]`, metrics)
	assert.Equal(t, "ok\n", get(t, url+"readyz").body)

	const markup = `<script>window.ran = 1</script><img src=x onerror="window.ran = 1">`
	fmt.Fprintln(input, "raise "+markup)
	b.await(`#graph [data-id="<i>obey</i>"] .tag.bad`, `^\d restarts?$`)
	b.await("#errors", `crashed.*Traceback.*obey\.py.*ValueError: `+regexp.QuoteMeta(markup))
	b.await("h1", "^<b>watched</b>$")
	assert.Zero(t, evaluate[int](b, `document.querySelectorAll("main script, main img, main i, h1 b").length + (window.ran ?? 0)`))

	b.do(chromedp.Click(`#graph [data-id="count"]`))
	b.await("#detail h2", "^count$")
	assert.Empty(t, complaints())
	assert.Empty(t, evaluate[[]string](b, `performance.getEntriesByType("resource").map((r) => r.name).filter((name) => !name.startsWith(origin))`))

	require.NoError(t, input.Close())
	assert.EqualError(t, cmd.Wait(), "exit status 1")
	b.await("#state", "no answer|done")
}

func TestNothingOverlapsInLargeGraphsWithCycles(t *testing.T) {
	b := openTab(t)
	complaints := b.complaints()
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		stats := runtime.Stats{State: runtime.Running, Elapsed: time.Second}
		id := func(i int) string { return fmt.Sprint(strings.Repeat("long ", i%7), i) }
		for i := range 30 {
			stats.Components = append(stats.Components, runtime.ComponentStats{ID: id(i), IsSpout: i < 3, Tasks: make([]runtime.TaskStats, 1)})
		}
		for range 15 * seed {
			input := topology.Input{From: id(random.IntN(30)), Stream: "side", Grouping: topology.Grouping{Type: topology.All}}
			stats.Edges = append(stats.Edges, runtime.EdgeStats{Input: input, To: id(3 + random.IntN(27))})
		}
		s := serve(t, func() runtime.Stats { return stats })
		b.do(chromedp.Navigate(s.URL))
		b.await("#components", id(29))

		boxes := evaluate[[]struct{ Left, Top, Right, Bottom float64 }](b,
			`[...document.querySelectorAll("#graph .box, #graph .label rect")].map((e) => e.getBoundingClientRect().toJSON())`)
		require.Len(t, boxes, 30+len(stats.Edges))
		for i, p := range boxes {
			for _, q := range boxes[:i] {
				require.True(t, p.Right < q.Left || q.Right < p.Left || p.Bottom < q.Top || q.Bottom < p.Top, "seed %d: %v and %v", seed, p, q)
			}
		}
	}
	assert.Empty(t, complaints())
}

package web

import (
	"io"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	jsoniter "github.com/json-iterator/go"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func serve(t *testing.T, stats func() runtime.Stats) *Server {
	s, err := Serve("127.0.0.1:0", topology.New("t"), stats, slog.Default())
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// ask sends a request, under another name for the server if host is not empty.
func ask(t *testing.T, method, url, host string) reply {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func get(t *testing.T, url string) reply { return ask(t, http.MethodGet, url, "") }

func TestParseAddress(t *testing.T) {
	for given, want := range map[string]string{
		"8080": "127.0.0.1:8080", ":8080": "127.0.0.1:8080", "0": "127.0.0.1:0",
		"localhost:80": "localhost:80", "0.0.0.0:80": "0.0.0.0:80", "[::1]:80": "[::1]:80",
		"": "", "localhost": "", "65536": "", "-1": "", "host:": "", "http://localhost:80": "",
	} {
		got, err := ParseAddress(given)
		assert.Equal(t, want, got, given)
		assert.Equal(t, want == "", err != nil, given)
	}
}

func TestLoopbackAnswersOnlyReadsUnderItsOwnNames(t *testing.T) {
	s := serve(t, new(runtime.Host).Stats)
	assert.False(t, s.Public)
	for _, path := range []string{"", "main.js", "view.json", "metrics", "healthz"} {
		for host, status := range map[string]int{
			"": 200, "localhost": 200, "LOCALHOST:9000": 200, "[::1]:9000": 200, "[::1]": 200,
			"site.example": 403, "localhost.site.example:80": 403, "127.0.0.1.site.example": 403,
		} {
			r := ask(t, http.MethodGet, s.URL+path, host)
			assert.Equal(t, status, r.status, "/%s as %s", path, host)
			assert.Contains(t, r.header.Get("Content-Security-Policy"), "default-src 'none'")
		}
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
			assert.Equal(t, http.StatusMethodNotAllowed, ask(t, method, s.URL+path, "").status)
		}
	}
	assert.Equal(t, http.StatusNotFound, get(t, s.URL+"debug/vars").status)
}

func TestReadiness(t *testing.T) {
	var current atomic.Value
	current.Store(runtime.Stats{})
	s := serve(t, func() runtime.Stats { return current.Load().(runtime.Stats) })
	for _, c := range []struct {
		state  runtime.State
		up     bool
		status int
		body   string
	}{
		{runtime.Starting, false, 503, "starting\n"},
		{runtime.Running, true, 200, "ok\n"},
		{runtime.Running, false, 503, "bolt \"split\" has 1 of 2 tasks up\n"},
		{runtime.Draining, true, 503, "draining\n"},
	} {
		current.Store(runtime.Stats{State: c.state, Components: []runtime.ComponentStats{
			{ID: "ended", IsSpout: true, Tasks: []runtime.TaskStats{{}}},
			{ID: "split", Tasks: []runtime.TaskStats{{Up: true}, {Up: c.up}}},
		}})
		r := get(t, s.URL+"readyz")
		assert.Equal(t, c.status, r.status)
		assert.Equal(t, c.body, r.body)
		assert.Equal(t, http.StatusOK, get(t, s.URL+"healthz").status)
	}
}

func TestOddMetricsOfAChildBreakNothing(t *testing.T) {
	odd := map[string]runtime.Metric{"a\"\n\xff": {Sum: math.Inf(1), Last: math.NaN()}, "": {Sum: -1}}
	s := serve(t, func() runtime.Stats {
		return runtime.Stats{Components: []runtime.ComponentStats{{ID: "split", Tasks: []runtime.TaskStats{{ID: 2, Metrics: odd}}}}}
	})

	metrics := get(t, s.URL+"metrics").body
	assert.Contains(t, metrics, `stormhost_component_metric_last{component="split",name="a\"\\n\\xff",task="2",topology="t"} NaN`)
	problems, err := promlint.New(strings.NewReader(metrics)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
	assert.Contains(t, get(t, s.URL+"view.json").body, `["NaN","+Inf"]`)
}

func TestHistoryIsBoundedAndSentOnce(t *testing.T) {
	s := serve(t, new(runtime.Host).Stats)
	for i := range int64(1000) {
		s.sampler.record(runtime.Stats{
			Elapsed:    time.Duration(i+1) * time.Second,
			Components: []runtime.ComponentStats{{Emitted: 5 * i}},
		})
	}
	var v view
	require.NoError(t, jsoniter.UnmarshalFromString(get(t, s.URL+"view.json").body, &v))
	assert.Len(t, v.History, keptSamples)
	require.NoError(t, jsoniter.UnmarshalFromString(get(t, s.URL+"view.json?since=999").body, &v))
	assert.Equal(t, []sample{{Seconds: 1000, Points: []point{{Out: 5}}}}, v.History)
}

func TestANoisyComponentDoesNotHideAnothersError(t *testing.T) {
	noisy := runtime.ComponentStats{ID: "noisy"}
	for range 2 * maxErrors {
		noisy.Errors = append(noisy.Errors, runtime.ErrorReport{Time: time.Now(), Text: strings.Repeat("x", 2*maxErrorSize)})
	}
	errs := lastErrors(runtime.Stats{Components: []runtime.ComponentStats{noisy, {ID: "quiet", Errors: []runtime.ErrorReport{{Text: "old"}}}}})
	require.Len(t, errs, maxErrors)
	assert.Less(t, len(errs[0].Text), maxErrorSize+100)
	assert.Equal(t, "old", errs[maxErrors-1].Text)
}

package web

import (
	"fmt"
	"net/http"

	"github.com/stormhost/stormhost/internal/monitor"
	"github.com/stormhost/stormhost/runtime"
)

// probe answers "ok", or status 503 with the objection. It always takes a
// snapshot, so a host that is stuck does not answer.
func probe(stats func() runtime.Stats, objection func(runtime.Stats) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if why := objection(stats()); why != "" {
			http.Error(w, why, http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

func whyNotReady(s runtime.Stats) string {
	if s.State != runtime.Running {
		return string(s.State)
	}
	for _, c := range s.Components {
		if down := monitor.Restarting(c, s.State); down > 0 {
			return fmt.Sprintf("bolt %q has %d of %d tasks up", c.ID, len(c.Tasks)-down, len(c.Tasks))
		}
	}
	return ""
}

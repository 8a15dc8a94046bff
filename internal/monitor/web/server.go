// Package web serves a run's page, its Prometheus metrics and its health. All of
// it is read-only.
package web

import (
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

//go:embed page
var embedded embed.FS

// A Server serves one run.
type Server struct {
	// URL is the address of the page, for a browser on this machine.
	URL string
	// Public says that other machines may be able to connect.
	Public bool

	http    http.Server
	sampler *sampler
	serving sync.WaitGroup
}

// Serve listens on address, which is as [ParseAddress] returns it, and serves
// in the background until Close.
func Serve(address string, t *topology.Topology, stats func() runtime.Stats, log *slog.Logger) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	bound := *listener.Addr().(*net.TCPAddr)
	s := &Server{Public: !bound.IP.IsLoopback(), sampler: startSampler(t, stats)}
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	s.URL = fmt.Sprintf("http://%s/", &bound)

	page, _ := fs.Sub(embedded, "page") // fails only for a malformed name
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /view.json", s.sampler)
	routes.Handle("GET /metrics", metricsHandler(t.Name, stats))
	routes.Handle("GET /healthz", probe(stats, func(runtime.Stats) string { return "" }))
	routes.Handle("GET /readyz", probe(stats, whyNotReady))

	handler := http.Handler(routes)
	if !s.Public {
		name, _, _ := net.SplitHostPort(address)
		handler = onlyLocalNames(handler, name)
	}
	s.http = http.Server{
		Handler:        withPolicy(handler),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	s.serving.Go(func() {
		if err := s.http.Serve(listener); err != http.ErrServerClosed { //nolint:errorlint // Serve returns it bare.
			log.Error("the page and metrics are no longer served: " + err.Error())
		}
	})
	return s, nil
}

// Close frees the port and drops the open connections.
func (s *Server) Close() {
	_ = s.http.Close() // the listener's error changes nothing now
	s.serving.Wait()
	s.sampler.stop()
}

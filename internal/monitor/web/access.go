package web

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// ParseAddress turns PORT, :PORT or HOST:PORT into an address to listen on.
// Without a host it is loopback: errors on the page may quote users' data.
func ParseAddress(address string) (string, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", errors.New("want a port from 0 to 65535, such as 8080, or a host and a port, such as 0.0.0.0:8080")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// onlyLocalNames defeats DNS rebinding, in which a site points its own name at
// loopback to read this server through a visitor's browser. Such a request
// carries the site's name, never an IP address, localhost or the name listened on.
func onlyLocalNames(next http.Handler, listenedOn string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		// No browser leaves the name out, but load balancers' health checks do.
		if host == "" || net.ParseIP(host) != nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, listenedOn) {
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, "stormhost listens on loopback, where it answers only to localhost or an IP address.\n"+
			"Have a proxy send \"Host: localhost\", or listen elsewhere with --http HOST:PORT.", http.StatusForbidden)
	})
}

// policy lets the page load its own files and nothing else. With trusted types
// required and none allowed, the browser refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

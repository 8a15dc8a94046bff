package conformance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	// largeSize is more than a pipe holds, and than the usual fixed buffers.
	largeSize = 300_000
	// foreign has characters of two, three and four bytes.
	foreign = "é日本😀"
	// placeholder stands for foreign in a frame until raw replaces it, since
	// frames are otherwise written in ASCII.
	placeholder = "stormhostplaceholder"

	wantPid    = `{"pid":N}`
	wantAsEver = "the same answers as without it"
)

func raw(frame string) string { return strings.ReplaceAll(frame, placeholder, foreign) }

func pidProbes() []Case {
	return []Case{{
		name: casePid, Severity: Fail, probe: probePid,
		Rule: "a child answers the handshake with its pid",
		want: wantPid,
		hint: `read stdin up to the line "end", then write the pid frame and flush; a script that uses an adapter must call its run()`,
	}, {
		name: "handshake/pid-file", Severity: Warn, needs: []string{casePid}, probe: with(probePidFile),
		Rule: `a child creates a file named after its pid in "pidDir"`,
		want: "that file",
		hint: "Storm's supervisor finds the children of a dead worker by these files, to kill them",
	}, {
		name: "handshake/pid-own", Severity: Warn, needs: []string{casePid}, probe: with(probePidOwn),
		Rule: "the pid is the child's own",
		want: "the id of the process, or of one that it started",
		hint: "Storm's supervisor kills whatever process has this id",
	}}
}

func probePid(s *suite) error {
	c, err := s.launch(nil)
	if err != nil {
		return err
	}
	s.starting(c)
	if _, err := c.Handshake(); err != nil {
		return s.explain(c, err)
	}
	s.started(c)
	return nil
}

func probePidFile(s *suite, c *child) error {
	file := filepath.Join(c.PidDir(), strconv.Itoa(c.pid))
	exists := func() bool {
		_, err := os.Stat(file)
		return err == nil
	}
	err := c.Poll(2*s.moment(), "the pid file", exists)
	switch {
	case exists():
		return nil
	case errors.Is(err, driver.ErrTimeout):
		return fmt.Errorf("no file %s", file)
	}
	return notRun("it did not last long enough")
}

func probePidOwn(_ *suite, c *child) error {
	if c.pid == c.Pid() {
		return nil
	}
	if group, err := syscall.Getpgid(c.pid); err != nil || group != c.Pid() {
		return fmt.Errorf("pid %d from process %d", c.pid, c.Pid())
	}
	return nil
}

func handshakeProbes() []Case {
	nested := any([]any{1, -2.5e-7, true, nil, map[string]any{}, []any{}})
	for range 10 {
		nested = map[string]any{"pidDir": []any{nested}}
	}
	escapeSlashes := func(frame string) string { return strings.ReplaceAll(frame, "/", `\/`) }
	return []Case{{
		name: "handshake/large", Severity: Fail, probe: withConf(strings.Repeat("x", largeSize), nil),
		Rule: "the handshake may be larger than a pipe",
		want: wantAsEver,
		hint: `read until the line "end", with no limit on a line's length`,
	}, {
		name: "handshake/non-ascii", Severity: Fail, probe: withConf(placeholder, raw),
		Rule: "the handshake may hold any UTF-8",
		want: wantAsEver,
		hint: "decode stdin as UTF-8, whatever the locale",
	}, {
		name: "handshake/nested", Severity: Fail, probe: withConf(nested, nil),
		Rule: "a config value may be any JSON",
		want: wantAsEver,
		hint: "parse the handshake with a JSON library, into types that take any value",
	}, {
		name: "handshake/escapes", Severity: Fail, probe: withConf("\"}\\\nend\n", escapeSlashes),
		Rule: `strings may hold escapes, and Storm writes "/" as "\/"`,
		want: wantAsEver,
		hint: `parse the handshake with a JSON library; only a whole line "end" ends a frame`,
	}, {
		name: "handshake/unknown-fields", Severity: Warn, probe: withConf(nil, addUnknown),
		Rule: "unknown members of the handshake are ignored",
		want: wantAsEver,
		hint: "hosts add members: stormhost offers its extension with one",
	}}
}

// withConf makes a probe of a handshake that has one more config value.
func withConf(value any, rewrite func(string) string) func(*suite) error {
	return func(s *suite) error {
		c, err := s.start(topology.Config{"check.value": value}, rewrite)
		if err != nil {
			return err
		}
		return s.work(c)
	}
}

// members returns those of a frame, each as "key":value.
func members(frame string) (list []string) {
	for key, value := range multilang.Value(frame).Members() {
		list = append(list, string(key)+":"+string(value))
	}
	return list
}

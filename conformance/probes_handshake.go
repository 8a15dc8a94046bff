package conformance

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

// A variation is an unusual handshake: one more config value, a change to the frame, or both.
type variation struct {
	value   any
	rewrite func(string) string
}

func variations() map[string]variation {
	return map[string]variation{
		"large":          {value: strings.Repeat("x", largeSize)},
		"non-ascii":      {placeholder, raw},
		"nested":         {value: multilang.Value(strings.Repeat(`{"pidDir":[`, 10) + `1,-2.5e-7,true,null,{},[]` + strings.Repeat("]}", 10))},
		"escapes":        {"\"}\\\nend\n", func(frame string) string { return strings.ReplaceAll(frame, "/", `\/`) }},
		"unknown-fields": {rewrite: addUnknown},
	}
}

func handshakeProbes() []Case {
	return []Case{{
		name: "handshake/large", Severity: Fail, probe: varying("large"),
		Rule: "the handshake may be larger than a pipe",
		want: wantAsEver,
		hint: `read until the line "end", with no limit on a line's length`,
	}, {
		name: "handshake/non-ascii", Severity: Fail, probe: varying("non-ascii"),
		Rule: "the handshake may hold any UTF-8",
		want: wantAsEver,
		hint: "decode stdin as UTF-8, whatever the locale",
	}, {
		name: "handshake/nested", Severity: Fail, probe: varying("nested"),
		Rule: "a config value may be any JSON",
		want: wantAsEver,
		hint: "parse the handshake with a JSON library, into types that take any value",
	}, {
		name: "handshake/escapes", Severity: Fail, probe: varying("escapes"),
		Rule: `strings may hold escapes, and Storm writes "/" as "\/"`,
		want: wantAsEver,
		hint: `parse the handshake with a JSON library; only a whole line "end" ends a frame`,
	}, {
		name: "handshake/unknown-fields", Severity: Warn, probe: varying("unknown-fields"),
		Rule: "unknown members of the handshake are ignored",
		want: wantAsEver,
		hint: "hosts add members: stormhost offers its extension with one",
	}}
}

// varying makes a probe of one variation. Starts are what a check spends its time
// on, so a child that takes all of them at once is not asked again.
func varying(name string) func(*suite) error {
	return func(s *suite) error {
		if s.takesAll == nil {
			s.takesAll = new(s.vary(slices.Sorted(maps.Keys(variations()))...) == nil)
		}
		if *s.takesAll {
			return nil
		}
		s.running.sent = nil
		return s.vary(name)
	}
}

func (s *suite) vary(names ...string) error {
	conf := topology.Config{}
	for _, name := range names {
		conf["check."+name] = variations()[name].value
	}
	c, err := s.start(conf, func(frame string) string {
		for _, name := range names {
			if rewrite := variations()[name].rewrite; rewrite != nil {
				frame = rewrite(frame)
			}
		}
		return frame
	})
	if err != nil {
		return err
	}
	return s.work(c)
}

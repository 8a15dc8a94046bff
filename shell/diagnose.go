package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

func (s *session) startFailure(err error) error {
	crash := &topology.Crash{Phase: topology.Starting, Cause: err.Error(), Command: s.cmd.String(), Dir: s.cmd.Dir, Err: err}
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		crash.Hint = "each child takes five file descriptors; raise the limit, as with ulimit -n"
	}
	return crash
}

// crash gathers the evidence on a child that is dead.
func (s *session) crash(phase topology.Phase, trace string) *topology.Crash {
	c := &topology.Crash{
		Pid: s.process.Pid, Phase: phase, Command: s.cmd.String(), Dir: s.cmd.Dir,
		Exit: s.process.State().String(), Trace: text.Clip(trace, logBytes), Stderr: s.process.Stderr(),
	}
	switch last := summary(c.Stderr); {
	case s.signalled() || (trace == "" && last == ""):
		c.Cause = c.Exit
	case trace != "" || phase == topology.Starting || patterns().headline.MatchString(last):
		c.Cause = text.Clip(cmp.Or(summary(trace), last, c.Exit), 500)
	default: // It may have written that long ago, and about something else.
		c.Cause = fmt.Sprintf("%s; its last line on stderr was %q", c.Exit, text.Clip(last, 200))
	}
	c.Hint = hint(c.Trace+"\n"+c.Stderr, s.process.cmd.Path)
	return c
}

// signalled reports whether a signal has ended the child.
func (s *session) signalled() bool { return !s.process.State().Exited() }

var patterns = sync.OnceValue(func() (p struct{ headline, module, python2 *regexp.Regexp }) {
	p.headline = regexp.MustCompile(`^([\w.]*(Error|Exception)\b|panic: |fatal error: |(PHP )?Fatal error)|\([\w:]+Error\)$`)
	p.module = regexp.MustCompile(`(?:No module named|Cannot find module|cannot load such file --) '?([^'\s]+)`)
	p.python2 = regexp.MustCompile(`File "([^"]*storm\.py)", line \d+\n.*\n.*\n(SyntaxError|TabError)`)
	return p
})

// summary picks the line of a traceback, or of other last words, that says most.
func summary(words string) string {
	lines := strings.Split(strings.TrimSpace(words), "\n")
	for _, line := range slices.Backward(lines) {
		if patterns().headline.MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

func hint(words, program string) string {
	if found := patterns().python2.FindStringSubmatch(words); found != nil {
		return fmt.Sprintf("%s is written for Python 2; delete it, and stormhost's own takes over", found[1])
	}
	if found := patterns().module.FindStringSubmatch(words); found != nil {
		advice := fmt.Sprintf("%s has no module %q; install it there", program, found[1])
		if strings.HasPrefix(found[0], "No module") {
			advice += ", or name another interpreter with --python"
		}
		return advice
	}
	return ""
}

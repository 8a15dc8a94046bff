package conformance

import (
	"errors"
	"fmt"

	"github.com/stormhost/stormhost/internal/driver"
)

func exitProbes() []Case {
	return []Case{{
		name: "stdout/buffered", Severity: Fail, probe: with(probeBuffered),
		Rule: "no print waits in a buffer of stdout",
		want: "only frames, up to the exit",
		hint: "print to stderr or send a log frame; Storm dies of these prints once they fill the buffer, after 8 to 128 KB",
	}, {
		name: "exit/eof", Severity: Warn, probe: probeEOF,
		Rule: "a child exits at the end of its stdin",
		want: "an exit, with any status",
		hint: "otherwise it outlives a worker that is killed, and may spin for ever",
	}, {
		name: "exit/sigterm", Severity: Warn, probe: ending((*driver.Driver).Terminate),
		Rule: "a child exits on SIGTERM",
		want: "an exit, with any status",
		hint: "SIGTERM is how Storm stops a child; a handler must end the process",
	}}
}

func probeEOF(s *suite) error {
	if s.exitsAtEOF {
		return nil
	}
	return ending((*driver.Driver).Finish)(s)
}

// ending makes a probe of a way to end a child that has been at work.
func ending(end func(*driver.Driver) error) func(*suite) error {
	return with(func(s *suite, c *child) error {
		if err := s.work(c); err != nil {
			return notRun("it did not last until the end")
		}
		s.running.sent = nil
		return s.end(c, end)
	})
}

// end stops a child. What it writes then is not judged: adapters report an error.
func (s *suite) end(c *child, how func(*driver.Driver) error) error {
	c.Take()
	c.unjudged, c.Timeout = true, 3*s.moment()
	return how(c.Driver)
}

// probeBuffered tells prints from a farewell by ending one child that has worked
// and one that has not.
func probeBuffered(s *suite, c *child) error {
	if err := s.work(c); err != nil {
		return notRun("it did not last until the end")
	}
	printed, err := s.lastPrints(c)
	s.exitsAtEOF = err == nil
	if printed == "" || err != nil {
		return err
	}
	sent := s.running.sent
	if c, err = s.start(nil, nil); err != nil {
		return err
	}
	s.running.sent = sent
	got := fmt.Errorf("at its exit: %s", driver.Show(printed))
	if farewell, _ := s.lastPrints(c); len(printed) <= len(farewell)+len(farewell)/4 {
		return warning(got, "this does not grow with the work, so it may never reach Storm; still, print to stderr")
	}
	return got
}

func (s *suite) lastPrints(c *child) (printed string, _ error) {
	err := s.end(c, (*driver.Driver).Finish)
	for _, frame := range c.Take() {
		if frame.Stray {
			printed += frame.Text
			if len(printed) > largeSize {
				break
			}
		}
	}
	if errors.Is(err, driver.ErrTimeout) || errors.Is(err, driver.ErrFlood) {
		return "", notRun("it does not exit at the end of stdin, which would flush its buffers")
	}
	return printed, nil
}

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// piped splits marked lines and prints the words. Bench stands at both ends
// of it, with one clock, so that both hosts are timed alike.
var piped = workload{input: input{source: marked}, yield: wordsPerLine, describe: func(path string, n int) description {
	return fromFile(path).then(shuffle, python("split", n, "split.py")).then(byKey, printer)
}}

// A session is a host that runs piped.
type session struct {
	pid     int
	startup time.Duration // from the launch to the first line's way through
	in      *os.File
	next    func(int) string
	sent    []time.Time
	err     error // of a write

	arrived map[int]time.Time // when each line's mark first came out; read it after the job's end
	first   chan struct{}
}

// primer is how many lines push the first one through tuned Storm's batches.
const primer = 500

// converse starts a job, and calls talk once a first line has passed through.
// It returns when the job has ended, which it does with its input.
func (b *bench) converse(run func(job) error, j job, talk func(*session)) (*session, error) {
	j.stdin, j.stdout = b.path("tmp", "in.pipe"), b.path("tmp", "out.pipe")
	in, inErr := namedPipe(j.stdin)
	out, outErr := namedPipe(j.stdout)
	defer func() { _, _ = in.Close(), out.Close() }()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	s := &session{in: in, next: j.input.source(), arrived: map[int]time.Time{}, first: make(chan struct{})}
	var launched time.Time
	pid, ended, heard := make(chan int, 1), make(chan error, 1), make(chan struct{})
	j.started = func(host int) { launched = time.Now(); pid <- host }
	s.send(primer)
	go func() { s.listen(out); close(heard) }()
	go func() {
		err := run(j)
		_ = in.Close() // frees a send that nobody will read
		_, markErr := out.WriteString("\n")
		ended <- errors.Join(err, markErr)
	}()
	select {
	case <-s.first:
		s.pid = <-pid
		s.startup = time.Since(launched)
		talk(s)
		_ = in.Close()
	case <-heard:
	}
	<-heard
	return s, errors.Join(<-ended, s.err)
}

// namedPipe opens both ends, so that neither we nor the host wait for the other.
func namedPipe(path string) (*os.File, error) {
	if err := errors.Join(os.RemoveAll(path), syscall.Mkfifo(path, 0o600)); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// listen notes the marks that the host prints, up to an empty line.
func (s *session) listen(out *os.File) {
	for lines := bufio.NewScanner(out); lines.Scan() && len(lines.Bytes()) > 0; {
		mark, ok := bytes.CutPrefix(lines.Bytes(), []byte(`["#`))
		if !ok {
			continue
		}
		n, err := strconv.Atoi(string(bytes.TrimSuffix(mark, []byte(`"]`))))
		if _, again := s.arrived[n]; err == nil && !again {
			if s.arrived[n] = time.Now(); n == 0 {
				close(s.first)
			}
		}
	}
}

// send writes the next n lines at once.
func (s *session) send(n int) {
	var text []byte
	for range n {
		text = fmt.Appendln(text, s.next(len(s.sent)))
		s.sent = append(s.sent, time.Now())
	}
	if s.err == nil {
		_, s.err = s.in.Write(text)
	}
}

// trickle sends 500 lines a second.
func (s *session) trickle(span time.Duration) {
	const period = 2 * time.Millisecond
	start := time.Now()
	for i := range span / period {
		time.Sleep(time.Until(start.Add(i * period)))
		s.send(1)
	}
}

// idle returns the host's share of a core once it has been left alone.
func (s *session) idle(span time.Duration) float64 {
	time.Sleep(span / 4)
	return cpuShare(s.pid, func() { time.Sleep(span) })
}

// lost counts the lines that never came out. Call it after the job's end.
func (s *session) lost() (n int) {
	for i := range s.sent {
		if _, ok := s.arrived[i]; !ok {
			n++
		}
	}
	return n
}

// checked runs a job with its counts checked, for converse.
func (b *bench) checked(on host) func(job) error {
	return func(j job) error {
		_, err := b.run(on, j)
		return err
	}
}

// lightLoad is what a host does with 500 lines a second, and with none.
type lightLoad struct{ latency, busy, idle float64 }

func (b *bench) lightLoad(on host, a adapter) func() (lightLoad, error) {
	return func() (l lightLoad, err error) {
		var first, last int
		s, err := b.converse(b.checked(on), job{name: "latency", workload: piped, adapter: a}, func(s *session) {
			s.trickle(b.span / 2)
			first = len(s.sent)
			l.busy = cpuShare(s.pid, func() { s.trickle(b.span) })
			last = len(s.sent)
			s.trickle(b.span / 8)
			l.idle = s.idle(b.span)
			s.send(primer)
		})
		if err != nil {
			return l, err
		}
		var latencies []float64
		for i := first; i < last; i++ {
			if s.arrived[i].IsZero() {
				return l, fmt.Errorf("line %d was never printed", i)
			}
			latencies = append(latencies, milliseconds(s.arrived[i].Sub(s.sent[i])))
		}
		l.latency = median(latencies)
		return l, nil
	}
}

func measureLightLoad(b *bench) []line {
	t := turns(b.rounds, b.lightLoad(standardStorm, apache), once(b.lightLoad(tunedStorm, apache)), b.lightLoad(stormhost, ours))
	of := func(name, what string, figure func(lightLoad) float64) line {
		return line{name: name, what: what, standard: t[0].pick(figure), tuned: t[1].pick(figure), own: t[2].pick(figure)}
	}
	latency := of("latency", "ms from a line in to its last word out, median at 500 lines/s", func(l lightLoad) float64 { return l.latency })
	return []line{
		latency.ratioAtMost(0.5, latency.standard),
		of("cpu/light", "host's % of a core at 500 lines/s", func(l lightLoad) float64 { return l.busy }).atMost(10),
		of("cpu/idle", "host's % of a core when idle", func(l lightLoad) float64 { return l.idle }).atMost(1),
	}
}

// A crowd is how a host starts many children, and idles with them.
type crowd struct{ start, idle float64 }

func measureCrowd(b *bench) []line {
	work := piped.withChildren(b.scaled(200))
	hosted := func(on host, a adapter) func() (crowd, error) {
		return func() (c crowd, err error) {
			_, err = b.converse(b.checked(on), job{name: "crowd", workload: work, adapter: a}, func(s *session) {
				c = crowd{milliseconds(s.startup), s.idle(b.span)}
			})
			return c, err
		}
	}
	bare := func() (crowd, error) {
		took, err := b.launchBare(job{workload: work, adapter: ours}, work.children)
		return crowd{start: milliseconds(took)}, err
	}
	t := turns(b.rounds, bare, hosted(stormhost, ours), once(hosted(standardStorm, apache)))
	start, idle := func(c crowd) float64 { return c.start }, func(c crowd) float64 { return c.idle }
	return []line{
		line{
			name: "crowd/start", what: "ms to the first word, with 200 children",
			standard: t[2].pick(start), reference: t[0].pick(start).noted("bare"), own: t[1].pick(start),
		}.ratioAtMost(2, t[0].pick(start)),
		line{
			name: "crowd/idle", what: "host's % of a core, idle with 200 children",
			standard: t[2].pick(idle), own: t[1].pick(idle),
		}.atMost(2),
	}
}

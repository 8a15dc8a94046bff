package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"
)

// This file runs a bolt with no host, for the figures that stormhost is held against.

// handshake is the first frame for the bolt "bolt". It is task 3, and its first task is 2.
func (b *bench) handshake() string {
	return fmt.Sprintf(`{"pidDir":%q,"conf":{"topology.name":"bench"},"context":{"taskid":3,"componentid":"bolt",`+
		`"task->component":{"1":"source","2":"bolt","3":"bolt","4":"count"},"streams":["default"],`+
		`"stream->outputfields":{"default":["key"]},"source->stream->fields":{"source":{"default":["line"]}},`+
		`"stream->target->grouping":{},"source->stream->grouping":{}}}`+"\nend\n", b.path("tmp"))
}

// bareCommand returns the command of a job's first bolt.
func (b *bench) bareCommand(j job) *exec.Cmd {
	argv := j.describe("", 1).Bolts[0].Command
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = b.path(string(j.adapter)), append(os.Environ(), "NODE_OPTIONS=--require ./bare.js")
	if j.adapter == ours {
		cmd.Dir = b.path(string(shipped))
	}
	return cmd
}

// writeFrames writes all that a host would send for so many lines, with so many task-id replies after each.
func (b *bench) writeFrames(j job, lines, replies int) error {
	frames, next := bytes.NewBufferString(b.handshake()), j.input.source()
	for i := range lines {
		fmt.Fprintf(frames, `{"id":"%d","comp":"source","stream":"default","task":1,"tuple":[%q]}`+"\nend\n", i+1, next(i))
		frames.Write(bytes.Repeat([]byte("[4]\nend\n"), replies))
	}
	return os.WriteFile(b.path("frames"), frames.Bytes(), 0o644)
}

// runBare runs n copies of a bolt on the frames, and returns how long they took.
// Their exit status says nothing: adapters take the end of input for an error.
func (b *bench) runBare(j job, n int, stdout string) (time.Duration, error) {
	var group errgroup.Group
	start := time.Now()
	for range n {
		group.Go(func() error {
			cmd := b.bareCommand(j)
			closeFiles, err := redirect(cmd, b.path("frames"), stdout, b.path("bare.log"))
			defer closeFiles()
			if err == nil {
				err = cmd.Run()
			}
			if _, exited := errors.AsType[*exec.ExitError](err); exited {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

// repliesPerLine finds how many task-id replies a bolt needs, by seeing which lets it ack every line.
func (b *bench) repliesPerLine(j job) (int, error) {
	const lines = 1000
	for _, replies := range []int{0, j.yield} {
		if err := b.writeFrames(j, lines, replies); err != nil {
			return 0, err
		}
		if _, err := b.runBare(j, 1, b.path("bare.out")); err != nil {
			return 0, err
		}
		out, err := os.ReadFile(b.path("bare.out"))
		if err != nil {
			return 0, err
		}
		asked := bytes.Count(out, []byte(`"emit"`)) - bytes.Count(out, []byte(`"need_task_ids"`))
		if bytes.Count(out, []byte(`"ack"`)) == lines && asked == replies*lines {
			return replies, nil
		}
	}
	return 0, withLog(errors.New("fed from a file, the bolt does not ack its input"), b.path("bare.log"))
}

// ceiling is the rate of n copies of a bolt that read a file and write to nowhere.
// As on a host, it is the difference between a run and one of a fifth of its lines.
func (b *bench) ceiling(j job, n int) (lap, error) {
	replies, err := b.repliesPerLine(j)
	if err != nil {
		return lap{}, err
	}
	var short, long time.Duration
	lines := 400
	for ; long-short < b.span/4; lines *= 5 {
		if err := b.writeFrames(j, lines, replies); err != nil {
			return lap{}, err
		}
		short = long
		if long, err = b.runBare(j, n, os.DevNull); err != nil {
			return lap{}, err
		}
		if short == 0 {
			short = long
		}
	}
	lines /= 5
	return lap{rate: float64(n*j.yield*(lines-lines/5)) / (long - short).Seconds()}, nil
}

// launchBare returns how long n copies of a bolt take to answer their handshakes.
func (b *bench) launchBare(j job, n int) (time.Duration, error) {
	start := time.Now()
	answers := make([]*bufio.Reader, n)
	for i := range answers {
		cmd := b.bareCommand(j)
		stdin, inErr := cmd.StdinPipe()
		stdout, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			return 0, err
		}
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		if _, err := fmt.Fprint(stdin, b.handshake()); err != nil {
			return 0, err
		}
		answers[i] = bufio.NewReader(stdout)
	}
	for _, answer := range answers {
		if _, err := answer.ReadString('\n'); err != nil {
			return 0, fmt.Errorf("a bare child did not answer its handshake: %w", err)
		}
	}
	return time.Since(start), nil
}

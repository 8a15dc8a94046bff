package main

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/stormhost/stormhost/topology"
)

// lines is a spout that emits the lines of a file; builtin.Lines does that and
// more. It has no Fail method, so the host replays a line that fails.
type lines struct {
	path        string
	file        *os.File
	reader      *bufio.Reader
	log         *slog.Logger
	sent, acked int
}

var _ topology.Acker = (*lines)(nil)

func (l *lines) Open(_ context.Context, info *topology.Info, _ topology.Emitter) (err error) {
	l.file, err = os.Open(l.path)
	l.reader, l.log = bufio.NewReader(l.file), info.Log
	return err
}

func (l *lines) Next(_ context.Context, out topology.Emitter) error {
	line, err := l.reader.ReadString('\n')
	if line == "" || (err != nil && err != io.EOF) {
		return err // io.EOF ends the spout, which still hears its acks
	}
	l.sent++
	return out.Send(topology.Message{Values: []any{strings.TrimRight(line, "\r\n")}, ID: l.sent})
}

func (l *lines) Ack(any) error {
	l.acked++
	return nil
}

func (l *lines) Close() error {
	l.log.Info("finished", "lines", l.sent, "acked", l.acked)
	return l.file.Close()
}

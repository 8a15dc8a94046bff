package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Print is a bolt that writes each tuple as a line, and acks it once it is
// written. A write that fails ends the run.
type Print struct {
	// Path is a file to append to. Empty or "-" means the host's stdout.
	Path string `yaml:"path" doc:"A file to append to. The default is stdout."`
	// Format is "json", the default, for an array of the values, or "text" for
	// the values between tabs, with control characters spelt out.
	Format string `yaml:"format" enum:"json,text" doc:"json: an array of the values (the default). text: the values between tabs."`

	dir string
}

// Prepare implements [Options].
func (p *Print) Prepare(dir string) error {
	p.dir = dir
	if _, err := p.formatter(); err != nil || p.File() == "" {
		return err
	}
	folder := filepath.Dir(p.File())
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("folder %s: %w", folder, fs.ErrNotExist)
	}
	return nil
}

// File returns the file that the bolt appends to, or "" for stdout.
func (p *Print) File() string {
	if p.Path == "" || p.Path == standardStream {
		return ""
	}
	return resolve(p.dir, p.Path)
}

// Outputs implements [Options].
func (*Print) Outputs([]string) []string { return nil }

// Run implements [topology.Component].
func (p *Print) Run(ctx context.Context, task topology.Task) error {
	return topology.BoltOf(func() *printer { return &printer{options: p} }).Run(ctx, task)
}

type formatter func(dst []byte, tuple multilang.Value) []byte

func (p *Print) formatter() (formatter, error) {
	switch strings.ToLower(p.Format) {
	case "", "json":
		return appendJSON, nil
	case "text":
		return appendText, nil
	default:
		return nil, fmt.Errorf("format must be json or text, not %q", p.Format)
	}
}

type printer struct {
	options *Print
	format  formatter
	to      io.Writer
	file    *os.File // nil for stdout
	lines   []byte   // of the batch
}

func (p *printer) Open(_ context.Context, info *topology.Info, _ topology.Emitter) (err error) {
	if p.format, err = p.options.formatter(); err != nil {
		return err
	}
	path := p.options.File()
	if path == "" {
		p.to = info.Stdout
		return nil
	}
	if p.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err != nil {
		return err
	}
	p.to = p.file
	if info.Index == 0 && endsInMidLine(path) {
		_, err = p.file.WriteString("\n")
	}
	return err
}

// endsInMidLine reports whether a file lacks its last newline, as it may after
// its disk was full. The next line would then be spoilt too.
func endsInMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (p *printer) Process(in topology.Tuple, _ topology.Emitter) error {
	if !in.IsTick() {
		p.lines = append(p.format(p.lines, in.Raw), '\n')
	}
	return nil
}

func (p *printer) Flush(out topology.Emitter) error {
	lines := p.lines
	p.lines = lines[:0]
	return writeResults(out, p.to, lines)
}

func (p *printer) Close() error {
	if p.file == nil {
		return nil
	}
	return topology.Fatal(p.file.Close())
}

// writeResults writes whole lines at once, for as long as their reader takes.
func writeResults(out topology.Emitter, to io.Writer, lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	return out.Wait(func() error {
		_, err := to.Write(lines)
		return topology.Fatal(err)
	})
}

// appendJSON appends a tuple as it was sent, but escapes the characters that
// JSON leaves bare and a terminal would obey.
func appendJSON(dst []byte, tuple multilang.Value) []byte {
	start := 0
	for i := 0; i < len(tuple); {
		if tuple[i] < unicode.MaxASCII {
			i++
			continue
		}
		r, size := utf8.DecodeRune(tuple[i:])
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			dst = fmt.Appendf(append(dst, tuple[start:i]...), `\u%04x`, r)
			start = i + size
		}
		i += size
	}
	return append(dst, tuple[start:]...)
}

// appendText appends a tuple's values between tabs. A tuple's only value keeps
// its own tabs, since they cannot be taken for the start of another.
func appendText(dst []byte, tuple multilang.Value) []byte {
	if tuple.Len() != 1 {
		return append(dst, strings.Join(cells(tuple), "\t")...)
	}
	return append(dst, strings.ReplaceAll(text.Escape(tuple.Index(0).String()), "\n", `\n`)...)
}

// cells returns a tuple's values as they are shown in a row.
func cells(tuple multilang.Value) (row []string) {
	for value := range tuple.Elements() {
		row = append(row, text.EscapeLine(value.String()))
	}
	return row
}

package builtin

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

const (
	maxLine    = multilang.MaxFrameSize
	bufferSize = 64 << 10
)

var (
	errLongLine = fmt.Errorf("the line is longer than %d MiB", maxLine>>20)
	errOnlyCR   = errors.New("the lines end with CR alone; save the file with LF or CRLF")
)

// A feed turns one input into tuples. It is a coroutine, because gzip and the
// decoders cannot be left in the middle of a read and taken up again.
type feed struct {
	*input
	name   string
	format *format
	line   int // the last one read, from 1

	raw        *bufio.Reader
	compressed bool
	decodedAs  string // the encoding, unless it is UTF-8
	long       []byte // a line that exceeds the buffer
	end        error  // why the feed has ended; io.EOF if all is well

	pull func() (multilang.Value, bool)
	stop func()
}

func openFeed(path string, format *format, beforeWait func()) (*feed, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	f := &feed{input: in, name: text.EscapeLine(path), format: format}
	if path == standardStream {
		f.name = "stdin"
	}
	in.beforeWait = beforeWait
	f.pull, f.stop = iter.Pull(func(yield func(multilang.Value) bool) {
		in.idle = func() bool { return yield(nil) }
		if f.end = f.produce(yield); !errors.Is(f.end, io.EOF) {
			f.end = fmt.Errorf("%s:%d: %w", f.name, max(f.line, 1), f.end)
		}
	})
	return f, nil
}

// next returns a tuple that is valid until the next call, or nil if there is
// none yet. After the last one it returns io.EOF.
func (f *feed) next() (multilang.Value, error) {
	if tuple, more := f.pull(); more {
		return tuple, nil
	}
	return nil, f.end
}

// consumed counts the input's bytes that have been used. Call next first.
func (f *feed) consumed() int64 { return f.offset - int64(f.raw.Buffered()) }

// close also lets go of the buffers, since a file may be remembered for long.
func (f *feed) close() {
	f.stop()
	f.input.close()
	f.raw, f.long = nil, nil
}

func (f *feed) produce(yield func(multilang.Value) bool) error {
	lines, err := f.decode()
	for err == nil {
		var line []byte
		f.line++
		if line, err = f.readLine(lines); err != nil && !errors.Is(err, io.EOF) || len(line) == 0 {
			break
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if f.line == 1 && err != nil && bytes.IndexByte(line, '\r') >= 0 {
			return errOnlyCR
		}
		if f.decodedAs != "" && bytes.ContainsRune(line, utf8.RuneError) {
			return fmt.Errorf("the line has bytes that are not %s", f.decodedAs)
		}
		tuple, bad := f.format.tuple(line, f)
		if bad != nil {
			return bad
		}
		if tuple != nil && !yield(tuple) {
			return errClosed
		}
	}
	return err
}

// decode returns the input as UTF-8.
func (f *feed) decode() (*bufio.Reader, error) {
	size := bufferSize
	if f.info.Mode().IsRegular() {
		size = int(min(max(f.info.Size(), 4096), bufferSize))
	}
	f.raw = bufio.NewReaderSize(f.input, size)
	r := f.raw
	if f.compressed = startsWith(r, "\x1f\x8b"); f.compressed {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = bufio.NewReaderSize(unzipped, size)
	}
	if _, err := r.Peek(1); err != nil {
		return nil, err
	}
	var decoder transform.Transformer = transform.Nop
	switch {
	case startsWith(r, "\xef\xbb\xbf"):
	case startsWith(r, "\xff\xfe") || startsWith(r, "\xfe\xff"):
		f.decodedAs = "UTF-16"
	case f.format.encoding != nil:
		decoder, f.decodedAs = f.format.encoding.NewDecoder(), f.format.Encoding
	default:
		return r, nil
	}
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(decoder)), size), nil
}

// startsWith waits for no more bytes than it needs, so that a short first line
// from a pipe is not held back.
func startsWith(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if start, _ := r.Peek(n); string(start) != prefix[:n] {
			return false
		}
	}
	return true
}

// readLine returns a line with its ending. The last one may come with io.EOF.
func (f *feed) readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	f.long = append(f.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		if line, err = r.ReadSlice('\n'); len(f.long)+len(line) > maxLine {
			return nil, errLongLine
		}
		f.long = append(f.long, line...)
	}
	return f.long, err
}

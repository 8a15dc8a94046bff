package builtin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// patience is the longest that a spout waits for input before it lets the host
// bring its acks, or ask it to stop. It is also how often a file that has no
// more data is tried again. A wait for a pipe ends with its data, so it can be longer.
const patience, pipePatience = 50 * time.Millisecond, 200 * time.Millisecond

// recentSize is how many of the last bytes read must still be in place for a
// growing file to count as the same text.
const recentSize = 256

var (
	errTruncated = errors.New("the file was truncated")
	errClosed    = errors.New("the spout was closed")
)

// An input reads the bytes of a file or a pipe, without ever blocking for long.
type input struct {
	file   *os.File
	info   fs.FileInfo // as last seen
	offset int64       // bytes read so far
	err    error
	// watch is a pipe opened once more, without blocking: stdin's own mode is shared
	// with other processes. It is nil for anything else, and outside Linux.
	watch *os.File

	// idle is called whenever there is nothing to read yet. False ends the input.
	idle func() bool
	// beforeWait is called before a read that has to wait for a pipe.
	beforeWait func()
	// complete, if not nil, makes the file a growing one: it is asked at the end
	// of the data whether that is the end of the file.
	complete func() bool
	recent   []byte
	changed  time.Time // when info last differed, by this machine's clock
}

func openInput(path string) (in *input, err error) {
	in = &input{file: os.Stdin, changed: time.Now()}
	if path != standardStream {
		// Otherwise opening a named pipe would wait for its writer.
		if in.file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
			return nil, err
		}
	}
	if in.info, err = in.file.Stat(); err != nil {
		in.close()
		return nil, err
	}
	if in.info.Mode()&fs.ModeNamedPipe != 0 {
		in.control(func(fd uintptr) {
			in.watch, _ = os.OpenFile(fmt.Sprint("/proc/self/fd/", fd), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		})
	}
	return in, nil
}

func (in *input) close() {
	_ = in.watch.Close()
	if in.file != os.Stdin {
		_ = in.file.Close() // It was only read.
	}
}

// Read repeats its first error, since a terminal or a growing file would not.
func (in *input) Read(p []byte) (n int, _ error) {
	for n == 0 && in.err == nil {
		switch {
		case !in.info.Mode().IsRegular():
			n, in.err = in.readPipe(p)
		case in.complete != nil:
			n, in.err = in.readGrowing(p)
		default:
			n, in.err = in.file.Read(p)
		}
		if n == 0 && in.err == nil && !in.idle() {
			in.err = errClosed
		}
	}
	in.offset += int64(n)
	return n, in.err
}

func (in *input) readPipe(p []byte) (int, error) {
	if !in.readable(0) {
		if in.beforeWait(); !in.await() {
			return 0, nil
		}
	}
	n, err := in.file.Read(p)
	if errors.Is(err, syscall.EAGAIN) {
		return 0, nil
	}
	return n, err
}

// await is readable, within pipePatience. It waits in Go's poller where it can,
// since a thread that blocks for each line keeps the scheduler busy.
func (in *input) await() (ready bool) {
	conn, err := in.watch.SyscallConn()
	if err != nil || in.watch.SetReadDeadline(time.Now().Add(pipePatience)) != nil {
		return in.readable(pipePatience)
	}
	_ = conn.Read(func(uintptr) bool { // Its error is the deadline.
		ready = in.readable(0)
		return ready
	})
	return ready
}

// readable waits for data or for its end. An error is left for Read to report.
func (in *input) readable(limit time.Duration) bool {
	ready := true
	in.control(func(fd uintptr) {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(limit.Milliseconds()))
		ready = n != 0 && !errors.Is(err, unix.EINTR)
	})
	return ready
}

// control calls f with the descriptor, unless the file is closed.
func (in *input) control(f func(fd uintptr)) {
	if conn, err := in.file.SyscallConn(); err == nil {
		_ = conn.Control(f)
	}
}

func (in *input) readGrowing(p []byte) (int, error) {
	n, err := in.file.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	// The size alone would miss a file that has grown back since it was truncated.
	var found [recentSize]byte
	size, _ := in.file.ReadAt(found[:len(in.recent)], in.offset-int64(len(in.recent)))
	if !bytes.Equal(found[:size], in.recent) {
		return 0, errTruncated
	}
	if n > 0 {
		in.recent = append(in.recent, p[max(0, n-recentSize):n]...)
		in.recent = append(in.recent[:0], in.recent[max(0, len(in.recent)-recentSize):]...)
		return n, nil
	}
	now, err := in.file.Stat()
	if err != nil {
		return 0, err
	}
	if !sameState(now, in.info) {
		in.info, in.changed = now, time.Now()
	}
	if now.Size() <= in.offset && in.complete() {
		return 0, io.EOF
	}
	return 0, nil
}

// settled reports whether nobody seems to be writing the file: it has not
// changed for the given time, and as far as is known is not open for writing.
func (in *input) settled(quiet time.Duration) bool {
	return max(time.Since(in.info.ModTime()), time.Since(in.changed)) >= quiet && !in.hasWriter()
}

// sameState reports whether a file has not changed between two looks.
func sameState(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

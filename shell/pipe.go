package shell

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An output is the host's end of a child's stdout or stderr. It ends with the
// child, even if a grandchild holds the pipe open.
type output struct {
	*os.File
	rest io.Reader // what the pipe held once the child had exited
}

// childExited may be called while a Read blocks.
func (o *output) childExited() { _ = o.SetReadDeadline(time.Now()) }

func (o *output) Read(b []byte) (int, error) {
	if o.rest != nil {
		return o.rest.Read(b)
	}
	n, err := o.File.Read(b)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	_ = o.SetReadDeadline(time.Time{})
	o.rest = io.LimitReader(o.File, int64(buffered(o.File)))
	return o.rest.Read(b)
}

// buffered returns how many bytes wait at a pipe's read end.
func buffered(pipe *os.File) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), ioctlBuffered) })
	}
	return n
}

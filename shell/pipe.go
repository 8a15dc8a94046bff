package shell

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// inputPipe is os.Pipe for a child's stdin. It keeps the read end out of Go's
// poller, which every write would otherwise wake.
func inputPipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	fd, err := takeDescriptor(r)
	if err != nil {
		return r, w, err
	}
	err = syscall.SetNonblock(fd, false)
	return os.NewFile(uintptr(fd), "|0"), w, err
}

// takeDescriptor closes a file, and returns a copy of its descriptor.
func takeDescriptor(file *os.File) (copied int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return -1, err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { copied, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, dupErr); err != nil {
		return -1, err
	}
	return copied, file.Close()
}

// An output is the host's end of a child's stdout or stderr. It ends with the
// child, even if a grandchild holds the pipe open.
type output struct {
	rest io.Reader // what the pipe held once the child had exited

	mu     sync.Mutex // Only the reader changes File, and it may look at it freely.
	File   *os.File   // nil while it is detached
	fd     int        // while it is detached
	exited bool
}

// childExited may be called while a Read blocks.
func (o *output) childExited() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.exited = true
	if o.File != nil {
		_ = o.File.SetReadDeadline(time.Now())
	} else {
		wakeReader(o.fd)
	}
}

func (o *output) Read(b []byte) (int, error) {
	if o.attach(); o.rest != nil {
		return o.rest.Read(b)
	}
	n, err := o.File.Read(b)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	_ = o.File.SetReadDeadline(time.Time{})
	o.rest = io.LimitReader(o.File, int64(buffered(o.File)))
	return o.rest.Read(b)
}

// detach takes the pipe out of Go's poller, so that the child's writes wake
// nobody, until the next Read. It reports whether readDetached may be called.
func (o *output) detach() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.File != nil && !o.exited {
		if fd, _ := takeDescriptor(o.File); fd >= 0 {
			o.File, o.fd = nil, fd
			_ = syscall.SetNonblock(fd, false)
		}
	}
	return o.File == nil && !o.exited
}

func (o *output) attach() {
	if o.File != nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = syscall.SetNonblock(o.fd, true)
	if o.File = os.NewFile(uintptr(o.fd), "|0"); o.exited {
		_ = o.File.SetReadDeadline(time.Now())
	}
}

// readDetached returns 0 if nothing has come. With wait it blocks its thread until
// something does, or the child exits. The end and errors are left to Read.
func (o *output) readDetached(b []byte, wait bool) int {
	if !wait && bufferedAt(o.fd) == 0 {
		return 0
	}
	n, _ := syscall.Read(o.fd, b)
	return max(n, 0)
}

// buffered returns how many bytes wait at a pipe's read end.
func buffered(pipe *os.File) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n = bufferedAt(int(fd)) })
	}
	return n
}

func bufferedAt(fd int) int {
	n, _ := unix.IoctlGetInt(fd, ioctlBuffered)
	return n
}

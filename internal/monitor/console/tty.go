package console

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminal returns w as a file if it is a terminal, and otherwise nil.
func terminal(w io.Writer) *os.File {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

// isPipe includes sockets, which some shells join a pipeline with.
func isPipe(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// inForeground is false for a background job, whose display would cover the
// shell's prompt. A terminal that does not control this process has no such jobs.
func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err != nil || group == 0 || group == syscall.Getpgrp()
}

// size returns the room for the display. The last column stays free, since
// terminals differ in when it wraps. So do the cursor's line and some for the logs.
func size(tty *os.File) (width, height int) {
	width, height, err := term.GetSize(int(tty.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	return width - 1, height - 1 - height/5
}

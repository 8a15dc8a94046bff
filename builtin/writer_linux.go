package builtin

import (
	"errors"

	"golang.org/x/sys/unix"
)

// hasWriter reports whether a process has the file open for writing, in which
// case the kernel refuses a read lease. It tells only the file's owner and root.
func (in *input) hasWriter() (writing bool) {
	in.control(func(fd uintptr) {
		var fs unix.Statfs_t
		if unix.Fstatfs(int(fd), &fs) != nil {
			return
		}
		switch uint32(fs.Type) {
		case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
			return // These refuse a lease whenever their server has delegated none.
		}
		_, err := unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_RDLCK)
		if writing = errors.Is(err, unix.EAGAIN); err == nil {
			_, _ = unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_UNLCK) // Closing the file also ends it.
		}
	})
	return writing
}

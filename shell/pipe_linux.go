package shell

import "golang.org/x/sys/unix"

const ioctlBuffered = unix.TIOCINQ

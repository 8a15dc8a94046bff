//go:build !linux

package shell

const ioctlBuffered = 0x4004667f // FIONREAD on macOS and the BSDs

func yield() {}

func lastCore(int) int { return -1 }

// wakeReader is not needed, since only a pinned reader blocks in a read.
func wakeReader(int) {}

func pin(int) (unpin func(), ok bool) { return nil, false }

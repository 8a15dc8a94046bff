//go:build !linux

package shell

const ioctlBuffered = 0x4004667f // FIONREAD on macOS and the BSDs

func yield() {}

func pin(int) (unpin func(), ok bool) { return nil, false }

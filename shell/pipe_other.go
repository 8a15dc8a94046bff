//go:build !linux

package shell

const ioctlBuffered = 0x4004667f // FIONREAD on macOS and the BSDs

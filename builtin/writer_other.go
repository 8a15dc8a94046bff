//go:build !linux

package builtin

// hasWriter is false where the kernel has no cheap way to tell.
func (*input) hasWriter() bool { return false }

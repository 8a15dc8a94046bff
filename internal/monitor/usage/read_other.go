//go:build !linux

package usage

func read(groups map[int]bool) map[int]Usage { return askPS(groups) }

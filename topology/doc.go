// Package topology describes what to run: spouts, bolts and the streams between
// them. It runs nothing; see package runtime.
//
// Write a component in Go as a [Spout] or a [Bolt], and add it with [SpoutOf],
// [BoltOf], [SpoutFunc] or [Func]. Package shell adds one in any other language.
// [Component] and [Task] are the interface between those and their host, which
// only a new kind of component or host needs.
package topology

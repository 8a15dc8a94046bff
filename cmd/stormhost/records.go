package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// records are the files that a run writes beside its results. They are opened
// before it starts, so that a bad path costs nothing.
type records struct {
	summaryPath, deadLettersPath  string
	summary, deadLetters, profile *os.File
}

func (r *records) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.summaryPath, "summary", "", "write the run's counters to this `file`, as JSON")
	cmd.Flags().StringVar(&r.deadLettersPath, "dead-letters", "", "append the tuples that are given up on to this `file`, instead of logging them")
}

func (r *records) open(host *runtime.Host, t *topology.Topology) (err error) {
	if r.deadLettersPath != "" {
		if r.deadLetters, err = openDeadLetters(r.deadLettersPath, t); err != nil {
			return usageError{fmt.Errorf("--dead-letters: %w", err)}
		}
		host.DeadLetters = r.deadLetters
	}
	if r.summaryPath != "" {
		if r.summary, err = os.Create(r.summaryPath); err != nil {
			return usageError{fmt.Errorf("--summary: %w", err)}
		}
	}
	return r.startProfile()
}

func openDeadLetters(path string, t *topology.Topology) (*os.File, error) {
	before, _ := os.Stat(path)
	for _, n := range t.Nodes {
		if lines, ok := n.Component.(*builtin.Lines); ok && before != nil {
			if input, err := os.Stat(lines.Path); err == nil && input.Mode().IsRegular() && os.SameFile(before, input) {
				return nil, fmt.Errorf("spout %q reads %s, so it would never get to the end; name another file", n.ID, path)
			}
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil && before != nil && before.Mode().IsRegular() && !endsInNewline(path, before.Size()) {
		_, err = file.WriteString("\n") // A full disk may have cut the last letter short.
	}
	return file, err
}

func endsInNewline(path string, size int64) bool {
	last := []byte{'\n'}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = file.ReadAt(last, size-1)
	}
	return last[0] == '\n'
}

// startProfile starts a CPU profile, if STORMHOST_CPUPROFILE names a file for one.
func (r *records) startProfile() (err error) {
	path := os.Getenv("STORMHOST_CPUPROFILE")
	if path == "" {
		return nil
	}
	if r.profile, err = os.Create(path); err != nil {
		return usageError{fmt.Errorf("STORMHOST_CPUPROFILE: %w", err)}
	}
	return pprof.StartCPUProfile(r.profile)
}

func (r *records) close(stats runtime.Stats) (err error) {
	if r.profile != nil {
		pprof.StopCPUProfile()
		err = r.profile.Close()
	}
	if r.deadLetters != nil {
		err = errors.Join(err, r.deadLetters.Close())
	}
	if r.summary != nil {
		_, writeErr := r.summary.Write(summarize(stats))
		err = errors.Join(err, cmp.Or(writeErr, r.summary.Close()))
	}
	return err
}

func summarize(stats runtime.Stats) []byte {
	components := map[string]any{}
	for _, c := range stats.Components {
		components[c.ID] = map[string]any{
			"received": c.Received, "emitted": c.Emitted, "acked": c.Acked, "failed": c.Failed, "restarts": c.Restarts,
		}
	}
	summary, _ := multilang.Encode(map[string]any{"seconds": stats.Elapsed.Seconds(), "components": components})
	return append(summary, '\n')
}

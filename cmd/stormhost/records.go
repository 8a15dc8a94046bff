package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/flux"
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

func (r *records) open(host *runtime.Host, project *flux.Project) (err error) {
	inUse := slices.Clone(project.Files)
	if r.deadLettersPath != "" {
		if err = checkOutput(r.deadLettersPath, project.Topology, inUse); err == nil {
			r.deadLetters, err = openDeadLetters(r.deadLettersPath)
		}
		if err != nil {
			return usageError{fmt.Errorf("--dead-letters: %w", err)}
		}
		host.DeadLetters, inUse = r.deadLetters, append(inUse, r.deadLettersPath)
	}
	if r.summaryPath != "" {
		for _, n := range project.Topology.Nodes {
			if bolt, ok := n.Component.(*builtin.Print); ok {
				inUse = append(inUse, bolt.File())
			}
		}
		if err = checkOutput(r.summaryPath, project.Topology, inUse); err == nil {
			r.summary, err = os.Create(r.summaryPath)
		}
		if err != nil {
			return usageError{fmt.Errorf("--summary: %w", err)}
		}
	}
	return r.startProfile()
}

// checkOutput refuses a path that a spout of t reads, or that is one of inUse.
func checkOutput(path string, t *topology.Topology, inUse []string) error {
	if path == "-" {
		return errors.New("name a file; stdout is for the results")
	}
	if spout := builtin.ReaderOf(t, path); spout != nil {
		return fmt.Errorf("spout %q reads %s; name another file", spout.ID, path)
	}
	if file, err := os.Stat(path); err == nil && file.Mode().IsRegular() {
		for _, other := range inUse {
			if info, err := os.Stat(other); err == nil && os.SameFile(file, info) {
				return fmt.Errorf("the run already uses %s; name another file", path)
			}
		}
	}
	return nil
}

func openDeadLetters(path string) (*os.File, error) {
	before, _ := os.Stat(path)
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

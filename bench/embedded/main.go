// Embedded is the word count as a Go program. It takes the flags of
// "stormhost run" that bench uses, and after them the command of a bolt that
// splits. With no command that bolt is Go, in this process. With -serve, this
// process is that bolt alone, as a multilang child.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

var split = topology.Func(func(in topology.Tuple, out topology.Emitter) error {
	for word := range strings.SplitSeq(in.Text(0), " ") {
		if err := out.Emit(word); err != nil {
			return err
		}
	}
	return nil
})

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var host runtime.Host
	serve := flag.Bool("serve", false, "be the bolt that splits")
	input := flag.String("input", "", "file of lines")
	tasks := flag.Int("tasks", 1, "tasks of the bolt that splits")
	summary := flag.String("summary", "summary.json", "file for the counters")
	profiles := flag.String("profiles", "", "folder for mutex.pprof and block.pprof")
	flag.DurationVar(&host.For, "for", 0, "how long to read")
	flag.Int64Var(&host.MaxTuples, "max-tuples", 0, "how many lines to read")
	flag.Parse()
	if *serve {
		return shell.Serve(split)
	}

	var splitter topology.Component = split
	if argv := flag.Args(); len(argv) > 0 {
		splitter = shell.Command(argv[0], argv[1:]...)
	}
	t := topology.New("bench")
	t.Spout("source", &builtin.Lines{Path: *input}).Outputs("line")
	t.Bolt("split", splitter).Outputs("key").Parallelism(*tasks).Shuffle("source")
	t.Bolt("count", &builtin.Count{}).Outputs("key", "count").Fields("split", "key")

	stop, err := startProfiles(os.Getenv("STORMHOST_CPUPROFILE"), *profiles)
	if err != nil {
		return err
	}
	if err := errors.Join(host.Run(context.Background(), t), stop()); err != nil {
		return err
	}
	return writeSummary(*summary, host.Stats())
}

// startProfiles records waiting to a folder, or else CPU time to a file, or else nothing.
func startProfiles(cpu, folder string) (stop func() error, err error) {
	if folder != "" {
		goruntime.SetMutexProfileFraction(1)
		goruntime.SetBlockProfileRate(10_000)
		return func() error { return errors.Join(writeProfile(folder, "mutex"), writeProfile(folder, "block")) }, nil
	}
	if cpu == "" {
		return func() error { return nil }, nil
	}
	file, err := os.Create(cpu)
	if err != nil {
		return nil, err
	}
	return func() error { pprof.StopCPUProfile(); return file.Close() }, pprof.StartCPUProfile(file)
}

func writeProfile(folder, name string) error {
	file, err := os.Create(filepath.Join(folder, name+".pprof"))
	if err != nil {
		return err
	}
	return errors.Join(pprof.Lookup(name).WriteTo(file, 0), file.Close())
}

func writeSummary(path string, stats runtime.Stats) error {
	components := map[string]runtime.Counts{}
	for _, c := range stats.Components {
		components[c.ID] = c.Counts
	}
	var memory goruntime.MemStats
	goruntime.ReadMemStats(&memory)
	waited := []metrics.Sample{{Name: "/sync/mutex/wait/total:seconds"}}
	metrics.Read(waited)
	text, err := json.Marshal(map[string]any{"components": components, "mallocs": memory.Mallocs, "mutexWait": waited[0].Value.Float64()})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

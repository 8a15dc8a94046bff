package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/resources"
)

var (
	//go:embed scripts/*.*
	scripts embed.FS
	//go:embed driver/*.java streamparse
	sources embed.FS
)

// An adapter names a folder of the workspace. Each has the same scripts.
type adapter string

const (
	ours    adapter = "ours"    // no adapter file: stormhost supplies it
	apache  adapter = "apache"  // with Apache's files
	shipped adapter = "shipped" // with our files, as they travel to a Storm cluster
)

// A program is something that only some rows need. It is a link in the workspace's bin folder.
type program string

const (
	embedded   program = "embedded"
	virtualenv program = "venv"
	broker     program = "kafka"
)

// Paths as a script's folder sees them.
const (
	stormhostBin = "../bin/stormhost"
	embeddedBin  = "../bin/embedded"
	venvPython   = "../bin/venv/bin/python"
)

// marker is a file that tells a workspace from a folder of the user's.
const marker = ".stormhost-bench"

// prepare fills the workspace. It runs outside the namespace, where registries can be reached.
func prepare(o options) error {
	if err := renew(o.dir); err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(o.dir, sources), copyScripts(o.dir)); err != nil {
		return err
	}
	linkPrograms(o)
	if o.only == "stormhost" {
		return nil
	}
	return compileDriver(filepath.Join(o.dir, "driver"))
}

// renew makes a workspace's folders, all empty but that of the inputs.
func renew(dir string) error {
	entries, _ := os.ReadDir(dir) // it need not exist
	if _, err := os.Stat(filepath.Join(dir, marker)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds files that bench did not make; give -dir a new or empty folder", dir)
	}
	errs := []error{os.MkdirAll(filepath.Join(dir, "input"), 0o755), os.WriteFile(filepath.Join(dir, marker), nil, 0o644)}
	for _, name := range []string{string(ours), string(apache), string(shipped), "bin", "driver", "streamparse", "tmp"} {
		folder := filepath.Join(dir, name)
		errs = append(errs, os.RemoveAll(folder), os.Mkdir(folder, 0o755))
	}
	return errors.Join(errs...)
}

func copyScripts(dir string) error {
	stock, err := testenv.InstallApacheAdapters()
	if err != nil {
		return err
	}
	own, err := fs.Sub(scripts, "scripts")
	errs := []error{err, os.CopyFS(filepath.Join(dir, string(apache)), os.DirFS(stock))}
	for _, folder := range []adapter{ours, apache, shipped} {
		errs = append(errs, os.CopyFS(filepath.Join(dir, string(folder)), own))
	}
	for _, name := range resources.Names() {
		source, _ := resources.Adapter(name)
		errs = append(errs, os.WriteFile(filepath.Join(dir, string(shipped), name), source, 0o644))
	}
	return errors.Join(errs...)
}

// linkPrograms only warns, since what is missing costs just the rows that need it.
func linkPrograms(o options) {
	needed := map[program]bool{"stormhost": o.only != "storm"}
	for _, r := range o.selected() {
		for _, p := range r.needs {
			needed[p] = true
		}
	}
	for name, get := range map[program]func() (string, error){
		"stormhost": func() (string, error) { return testenv.Build("cmd/stormhost") },
		embedded:    func() (string, error) { return testenv.Build("bench/embedded") },
		virtualenv:  testenv.InstallVirtualenv,
		broker:      testenv.InstallKafkaJars,
	} {
		if !needed[name] {
			continue
		}
		target, err := get()
		if err == nil {
			err = os.Symlink(target, filepath.Join(o.dir, "bin", string(name)))
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "rows that need %s will fail: %v\n", name, err)
		}
	}
}

func compileDriver(dir string) error {
	jars, err := testenv.InstallStormJars()
	if err != nil {
		return err
	}
	javac := exec.Command("javac", "-proc:none", "-cp", ".:"+jars+"/*", "Driver.java")
	javac.Dir = dir
	if out, err := javac.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling the Storm driver: %w\n%s", err, out)
	}
	return nil
}

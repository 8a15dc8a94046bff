package testenv

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// StormVersion is the release of Apache Storm, and of its adapters, that is installed.
const StormVersion = "2.8.3"

func stormArtifacts(names ...string) []string {
	artifacts := make([]string, len(names))
	for i, name := range names {
		artifacts[i] = "org.apache.storm:" + name + ":" + StormVersion
	}
	return artifacts
}

// StormJars is [InstallStormJars] for tests.
func StormJars(t testing.TB) string {
	t.Helper()
	needJVM(t)
	return must(t, InstallStormJars)
}

// InstallStormJars returns a folder with the jars of Storm's daemons and its
// Kafka spout. Its class path is the folder followed by "/*".
func InstallStormJars() (string, error) {
	return installJars("storm", append(
		stormArtifacts("storm-server", "storm-kafka-client"),
		"org.apache.kafka:kafka-clients:4.1.0", // the release that the spout is built against
		"org.slf4j:slf4j-api:2.0.17",           // Kafka's older one would silence Storm's log
	))
}

// fluxJars returns a folder with Flux's jar, which holds the shell wrappers
// too. Put it after [StormJars] on a class path: it bundles other libraries.
func fluxJars(t testing.TB) string {
	t.Helper()
	Need(t, "java")
	artifact := stormArtifacts("flux-core")
	// Its parent POM is not published, so Maven can fetch only the bare jar, and
	// newer releases of the plugin not even that.
	dir, err := cached("flux", artifact, func(dir string) error {
		return maven(dir, "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy", "-Dartifact="+artifact[0])
	})
	check(t, err)
	return filepath.Join(dir, "lib")
}

// StartFlux runs a Flux file on Storm's LocalCluster, in a namespace of its
// own, until the test ends. The children start in a copy of the folder
// resources, and have the extra "NAME=value" entries in their environment.
// They share the test's file system, which is how they can report to it.
// Storm's log is shown if the test fails.
func StartFlux(t testing.TB, file, resources string, env ...string) *Process {
	t.Helper()
	jars, dir := StormJars(t)+"/*:"+fluxJars(t)+"/*", t.TempDir()
	// LocalCluster unpacks the first jar on the class path that has resources.
	jar := filepath.Join(dir, "topology.jar")
	check(t, packResources(jar, resources))
	file, err := filepath.Abs(file)
	check(t, err)

	cmd, err := IsolatedCommand(t.Context(), "sh", slices.Concat([]string{"-c", againAfterRace, "sh", "java"}, quickJVM, []string{
		"-cp", jar + ":" + jars, "-Dstorm.jar=" + jar, "-Djava.io.tmpdir=" + dir, "-Dstorm.local.sleeptime=3600",
		"-Dstorm.options=storm.local.hostname=localhost", "-Dorg.apache.logging.log4j.level=WARN",
		"org.apache.storm.LocalCluster", "org.apache.storm.flux.Flux", "--no-splash", file,
	})...)
	check(t, err)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, env...)
	storm, err := Start(cmd)
	check(t, err)
	t.Cleanup(func() {
		storm.Kill()
		if t.Failed() {
			t.Logf("Storm's log:\n%s", storm.Log())
		}
	})
	return storm
}

// againAfterRace runs its arguments until they end otherwise than by LocalCluster's
// own race: it starts its supervisor before it gives it a Nimbus.
const againAfterRace = `while "$@" 2>&1 | tee storm.log; grep -q '"nimbus" is null' storm.log; do :; done`

// packResources writes a jar that holds a copy of dir as "resources".
func packResources(jar, dir string) error {
	staging := jar + ".d"
	if err := os.CopyFS(filepath.Join(staging, "resources"), os.DirFS(dir)); err != nil {
		return err
	}
	file, err := os.Create(jar)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(staging)), archive.Close(), file.Close())
}

package testenv

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// ApacheAdapters is [InstallApacheAdapters] for tests.
func ApacheAdapters(t testing.TB) string {
	t.Helper()
	return must(t, InstallApacheAdapters)
}

// InstallApacheAdapters returns a folder that holds Apache's storm.py,
// storm.js and storm.rb. Do not write to it.
func InstallApacheAdapters() (string, error) {
	artifacts := stormArtifacts("multilang-python", "multilang-javascript", "multilang-ruby")
	dir, err := cached("apache-adapters", artifacts, func(dir string) error {
		if err := fetchJars(dir, artifacts); err != nil {
			return err
		}
		jars, err := filepath.Glob(filepath.Join(dir, "lib", "multilang-*.jar"))
		if err != nil {
			return err
		}
		for _, jar := range jars {
			if err := unpackResources(jar, filepath.Join(dir, "resources")); err != nil {
				return err
			}
		}
		return nil
	})
	return filepath.Join(dir, "resources"), err
}

func unpackResources(jar, dir string) error {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	resources, err := fs.Sub(archive, "resources")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, resources)
}

// Virtualenv is [InstallVirtualenv] for tests.
func Virtualenv(t testing.TB) string {
	t.Helper()
	return must(t, InstallVirtualenv)
}

// InstallVirtualenv returns the root of a virtualenv with pystorm and
// streamparse. Its programs are bin/python, bin/sparse and bin/streamparse_run.
func InstallVirtualenv() (string, error) {
	interpreter, err := FindPython()
	if err != nil {
		return "", err
	}
	// streamparse imports pkg_resources, which later setuptools lack.
	packages := []string{"pystorm==3.1.4", "streamparse==5.0.1", "setuptools<81"}
	return cached("virtualenv", append(packages, interpreter), func(dir string) error {
		if err := run(dir, interpreter, "-m", "venv", dir); err != nil {
			return err
		}
		pip := []string{filepath.Join(dir, "bin", "python"), "-m", "pip", "install", "--quiet"}
		return run(dir, append(pip, packages...)...)
	})
}

// NodeModules is installNodeModules for tests.
func NodeModules(t testing.TB) string {
	t.Helper()
	return must(t, installNodeModules)
}

// installNodeModules returns a node_modules folder, fit for NODE_PATH, that
// holds node-storm.
func installNodeModules() (string, error) {
	const nodeStorm = "node-storm@0.0.1"
	dir, err := cached("node-storm", []string{nodeStorm}, func(dir string) error {
		return run(dir, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", nodeStorm)
	})
	return filepath.Join(dir, "node_modules"), err
}

package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// locked calls work with a folder's path in the cache, while no other process
// works on that folder. Each recipe has a folder of its own, so that a changed
// version never meets an old installation.
func locked(name string, recipe []string, work func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", recipe))
	dir := filepath.Join(cache, "stormhost-test", fmt.Sprintf("%s-%x", name, sum[:4]))
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	return dir, work(dir)
}

// cached returns the folder that install has filled, calling it on an empty
// folder unless an earlier call succeeded. Installing in place matters: a
// virtualenv cannot be moved.
func cached(name string, recipe []string, install func(dir string) error) (string, error) {
	return locked(name, recipe, func(dir string) error {
		done := filepath.Join(dir, ".done")
		if _, err := os.Stat(done); err == nil {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := install(dir); err != nil {
			return unavailable(name, err)
		}
		return os.WriteFile(done, nil, 0o644)
	})
}

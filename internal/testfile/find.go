package testfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// LoadAll is [Load] for files and for folders, which stand for the *.test.yaml
// files in them. It reports the mistakes of all files at once.
func LoadAll(ctx context.Context, paths []string, opts flux.Options, updating bool) ([]*File, error) {
	var files []*File
	var all yamlfile.Mistakes
	for _, path := range paths {
		found, err := find(path)
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			file, err := Load(ctx, path, opts, updating)
			if ms, ok := errors.AsType[yamlfile.Mistakes](err); ok {
				all = append(all, ms...)
			} else if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, all.Err()
}

func find(path string) (found []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Load says why it cannot be read.
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml") {
			found = append(found, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds no *.test.yaml file", path)
	}
	return found, err
}

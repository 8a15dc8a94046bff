package testfile

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

// An update is a new value for one expectation.
type update struct {
	line  int      // of its step or case
	owner []string // the keys and indexes that lead to that
	path  []string // the expectation's key and, for a topology's emits, the bolt
	value string   // YAML: one line, or a block list with a line for each item
}

// Update writes into the file what its cases brought about, where that differs
// from what they expected. All other text stays as it is, and after an error the
// whole file does.
func (f *File) Update(results []Result) error {
	var updates []update
	for _, r := range results {
		updates = append(updates, r.updates...)
	}
	if len(updates) == 0 {
		return nil
	}
	if err := f.write(updates); err != nil {
		return fmt.Errorf("%s was not updated: %w", f.Path, err)
	}
	return nil
}

func (f *File) write(updates []update) error {
	updated, err := rewrite(f.source, updates)
	if err != nil {
		return err
	}
	if source, err := yamlfile.ReadText(f.Path); err != nil {
		return err
	} else if source != f.source {
		return errors.New("it changed while its cases ran")
	}
	// Transform survives a full disk, and keeps the file's links, mode and owner.
	return lockedfile.Transform(f.Path, func([]byte) ([]byte, error) { return []byte(updated), nil })
}

// rewrite returns source with the updates, once it has read the result back and
// found that they, and nothing else, have changed.
func rewrite(source string, updates []update) (string, error) {
	updated, err := splice(source, updates)
	if err != nil {
		return "", err
	}
	want := valueOf(source)
	for _, u := range updates {
		u.apply(want)
	}
	if len(updated) > yamlfile.MaxBytes {
		return "", fmt.Errorf("it would be larger than %d MiB", yamlfile.MaxBytes>>20)
	} else if show(valueOf(updated)) != show(want) {
		return "", errors.New("that would change more than its expectations, perhaps through a YAML anchor; change them by hand")
	}
	return updated, nil
}

// valueOf returns what YAML text says, with its aliases written out, or nil if it is invalid.
func valueOf(source string) any {
	root, err := yamlfile.Parse("", source, yamlfile.Options{})
	if err != nil {
		return nil
	}
	return root.Value()
}

// apply makes the update in the value of a file.
func (u update) apply(value any) {
	for _, key := range u.owner {
		if list, ok := value.([]any); ok {
			index, _ := strconv.Atoi(key)
			value = list[index]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	members, key := value.(map[string]any), u.path[0]
	if len(u.path) > 1 {
		if members[key] == nil {
			members[key] = map[string]any{}
		}
		members, key = members[key].(map[string]any), u.path[1]
	}
	members[key] = valueOf(u.value)
}

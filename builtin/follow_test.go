package builtin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
)

func TestFollowWaitsForAFileAndForWholeLines(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log")
	r := newRig(t, &builtin.Lines{Path: path, Follow: true}, printText())
	stop := r.start()
	r.await("the start", func() bool { return strings.Contains(r.log.String(), "waiting for a file") })

	add(t, path, "a\ncaf\xc3")
	r.awaitOutput("a\n")
	add(t, path, "\xa9\r\n")
	r.awaitOutput("a\ncafé\n")
	assert.NoError(t, stop())
}

func TestFollowThroughRotation(t *testing.T) {
	t.Parallel()
	for name, pattern := range map[string]string{"one file": "log", "a glob that matches the old file too": "log*"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			path := write(t, dir, "log", "a\n")
			r := newRig(t, &builtin.Lines{Path: filepath.Join(dir, pattern), Follow: true}, printText())
			stop := r.start()
			r.awaitOutput("a\n")

			require.NoError(t, os.Rename(path, path+".1"))
			add(t, path+".1", "b\n")
			add(t, path, "c\n")
			r.awaitOutput("a\nb\nc\n")
			add(t, path+".1", "late, with no newline")
			require.NoError(t, os.Remove(path+".1"))
			r.awaitOutput("a\nb\nc\nlate, with no newline\n")
			assert.NoError(t, stop())
		})
	}
}

func TestFollowThroughTruncation(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "log", "first\n")
	r := newRig(t, &builtin.Lines{Path: path, Follow: true}, printText())
	stop := r.start()
	want := "first\n"
	for _, text := range []string{"a\n", "b\n", "\ufefflonger than before\n"} {
		r.awaitOutput(want)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		want += strings.TrimPrefix(text, "\ufeff")
	}
	r.awaitOutput(want)
	assert.NoError(t, stop())
}

func TestFollowReadsAZippedFileOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "a.gz", zip("a\nb"))
	r := newRig(t, &builtin.Lines{Path: dir + "/*", Follow: true}, printText())
	stop := r.start()
	r.awaitOutput("a\nb\n")
	add(t, filepath.Join(dir, "c"), "c\n")
	r.awaitOutput("a\nb\nc\n")
	assert.NoError(t, stop())
}

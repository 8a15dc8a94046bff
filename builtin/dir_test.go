package builtin_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

var milliseconds = regexp.MustCompile(`\.\d{13}$`)

// files lists a tree, without the times in the names.
func files(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, milliseconds.ReplaceAllString(name, ""))
		}
		return err
	})
	return names
}

func (r *rig) awaitFiles(dir string, want ...string) {
	r.Helper()
	r.await(fmt.Sprint("the files ", want), func() bool { return slices.Equal(files(dir), want) })
}

func failing(line string) topology.Func {
	return func(in topology.Tuple, _ topology.Emitter) error {
		if in.Text(0) == line {
			return errors.New("refused")
		}
		return nil
	}
}

// holding passes each tuple to the test, as a function that acks it.
func holding() (topology.Func, chan func()) {
	acks := make(chan func(), 100)
	return func(in topology.Tuple, out topology.Emitter) error {
		acks <- func() { out.Ack(in) }
		return topology.ErrHold
	}, acks
}

func TestDirReadsAndRenamesWhatMatches(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"a.txt", "b/c/d.txt", "e.md", ".f.txt", ".git/g.txt"} {
		write(t, dir, name, name)
	}
	write(t, dir, "empty.txt", "")
	r := newRig(t, &builtin.Dir{Path: dir, Pattern: "*.txt", Settle: 50 * time.Millisecond}, printText())
	r.topology.Node("in").Parallelism = 2
	stop := r.start()
	r.awaitFiles(dir, ".f.txt", ".git/g.txt", "a.txt.done", "b/c/d.txt.done", "e.md", "empty.txt.done")

	add(t, filepath.Join(dir, "a.txt"), "the same name again\n")
	r.awaitFiles(dir, ".f.txt", ".git/g.txt", "a.txt.done", "a.txt.done", "b/c/d.txt.done", "e.md", "empty.txt.done")
	require.NoError(t, stop())
	assert.Equal(t, "a.txt\nb/c/d.txt\nthe same name again\n", r.stdout.String())
}

func TestDirPatterns(t *testing.T) {
	for pattern, want := range map[string]string{"": "a\nb/c\nb/d/e\n", "b/*": "b/c\n", ".*": ".f\n", "{a,e}": "a\nb/d/e\n"} {
		dir := t.TempDir()
		for _, name := range []string{"a", "b/c", "b/d/e", ".f", "g.done.17"} {
			write(t, dir, name, name)
		}
		assert.Equal(t, want, newRig(t, &builtin.Dir{Path: dir, Pattern: pattern, Follow: new(false)}, printText()).output(), pattern)
	}
}

func TestDirWaitsForTheLastAckEvenWithNoAckers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "a", "1\n2\n")
	write(t, dir, "b", "3\n")
	bolt, acks := holding()
	r := newRig(t, &builtin.Dir{Path: dir}, bolt)
	r.topology.Config[topology.KeyAckers], r.topology.Node("out").Acks = 0, new(true)
	stop := r.start()

	first := <-acks
	(<-acks)()
	(<-acks)()
	r.awaitFiles(dir, "a", "b.done")
	first()
	r.awaitFiles(dir, "a.done", "b.done")
	assert.NoError(t, stop())
}

func TestDirWaitsForAWriterThatPauses(t *testing.T) {
	if goruntime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	t.Parallel()
	dir := t.TempDir()
	path := write(t, dir, "a", "one\nhalf")
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	r := newRig(t, &builtin.Dir{Path: dir, Settle: time.Millisecond}, printText())
	stop := r.start()
	r.awaitOutput("one\n")
	write(t, dir, "b", "other\n")
	r.awaitFiles(dir, "a", "b.done")

	_, err = writer.WriteString(" a line")
	require.NoError(t, errors.Join(err, writer.Close()))
	r.awaitFiles(dir, "a.done", "b.done")
	require.NoError(t, stop())
	assert.Equal(t, "one\nother\nhalf a line\n", r.stdout.String())
}

func TestDirDoesNotRenameLinesThatCameWhileItWaitedForAcks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := write(t, dir, "a", "1")
	bolt, acks := holding()
	r := newRig(t, &builtin.Dir{Path: dir, Settle: time.Millisecond}, bolt)
	stop := r.start()

	ack := <-acks
	add(t, path, "\n2\n")
	ack()
	(<-acks)()
	ack = <-acks
	require.Equal(t, []string{"a"}, files(dir))
	ack()
	r.awaitFiles(dir, "a.done")
	assert.NoError(t, stop())
}

func TestDirRenamesANewFileAsItStops(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(t, filepath.Join(dir, "a"), "1\n")
	r := newRig(t, &builtin.Dir{Path: dir, Settle: 300 * time.Millisecond}, printText())
	stop := r.start()
	r.awaitOutput("1\n")
	require.NoError(t, stop())
	assert.Equal(t, []string{"a.done"}, files(dir))
}

func TestDirLeavesAFileThatWasNotReadToItsEnd(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", "1\n2\n")
	r := newRig(t, &builtin.Dir{Path: dir}, printText())
	r.host.MaxTuples = 1
	assert.Equal(t, "1\n", r.output())
	assert.Equal(t, []string{"a"}, files(dir))
}

func TestDirPassesAFailedLineOnlyIfItIsSaved(t *testing.T) {
	for _, saved := range []bool{true, false} {
		dir := t.TempDir()
		write(t, dir, "a", "good\nbad\n")
		write(t, dir, "b", "good\n")
		r := newRig(t, &builtin.Dir{Path: dir, Follow: new(false)}, failing("bad"))
		r.host.Retries = runtime.Never
		want := []string{"a", "b.done"}
		if saved {
			r.host.DeadLetters, want[0] = new(testenv.Buffer), "a.done"
		}
		require.Error(t, r.run())
		assert.Equal(t, want, files(dir))
		assert.EqualValues(t, 3, r.spoutStats().Emitted)
	}
}

func TestDirGoesOnAfterABadFile(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", "1\n\xff\n")
	write(t, dir, "b", "2\n")
	r := newRig(t, &builtin.Dir{Path: dir, Follow: new(false)}, printText())
	require.ErrorContains(t, r.run(), "1 file under "+dir+" could not be finished")
	assert.Contains(t, r.log.String(), filepath.Join(dir, "a")+":2: text is not UTF-8")
	assert.Equal(t, []string{"a", "b.done"}, files(dir))
	assert.Equal(t, "1\n2\n", r.stdout.String())
}

func TestDirTakesMoreNewFilesThanItKeepsOpen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var lines, done []string
	for i := range 300 {
		name := fmt.Sprintf("%03d", i)
		add(t, filepath.Join(dir, name), name)
		lines, done = append(lines, name), append(done, name+".done")
	}
	r := newRig(t, &builtin.Dir{Path: dir, Follow: new(false), Settle: 300 * time.Millisecond}, printText())
	assert.ElementsMatch(t, lines, strings.Fields(r.output()))
	assert.Equal(t, done, files(dir))
}

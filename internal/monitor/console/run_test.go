package console

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

// wordCount returns the command that counts the words of "to be or not to be",
// said 60 times, through a child that logs.
func wordCount(t *testing.T, rate string, args ...string) *exec.Cmd {
	input := filepath.Join(t.TempDir(), "input.txt")
	require.NoError(t, os.WriteFile(input, []byte(strings.Repeat("to be or not to be\n", 60)), 0o600))
	args = append([]string{"run", "testdata/words.yaml", "--set", "input=" + input, "--set", "rate=" + rate}, args...)
	return exec.CommandContext(t.Context(), testenv.Stormhost(t), args...)
}

// start runs cmd as a shell would, with the window as its controlling terminal.
func (w *window) start(cmd *exec.Cmd) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = w.tty, w.tty, w.tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(w.t, cmd.Start())
}

func (w *window) press(keys string) {
	_, err := io.WriteString(w.keyboard, keys)
	require.NoError(w.t, err)
}

func TestARunOnATerminal(t *testing.T) {
	t.Parallel()
	w, cmd := openWindow(t, 100, 100), wordCount(t, "30")
	w.start(cmd)
	w.await(`word +count\n(\w+ +\d+\n){4}\nwords  █+░+ +\d+% +[\d.]+ tuples/s  \ds left\n`)
	require.NoError(t, cmd.Wait())
	w.finish()
	assert.Regexp(t, `^(.*split.* line \d+\n){6}word +count\nbe +120\nnot +60\nor +60\nto +120\n`+
		`\nwords  60 tuples in .*\n +received.*\n  lines +- +60 +60 .*\n  split +60 +360 +60 .*\n  count .*\n  table .*$`, w.text())
}

func TestARunInAPipeHasNoEscapeCodes(t *testing.T) {
	t.Parallel()
	out, err := wordCount(t, "100").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `^(.*split.* line \d+.*\n){6}be\t120\nnot\t60\nor\t60\nto\t120\n$`, string(out))
	assert.NotContains(t, string(out), "\x1b")
}

func TestThePageOutlastsARunOnATerminal(t *testing.T) {
	t.Parallel()
	w, cmd := openWindow(t, 100, 100), wordCount(t, "0", "--http", "0")
	w.start(cmd)
	url := w.await(`stays at (\S+) until you press Ctrl-C`)[1]
	response, err := http.Get(url + "view.json")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(body), `"state":"done"`)

	w.press("\x03")
	assert.NoError(t, cmd.Wait())
}

func TestNoDisplayCoversWhatIsTyped(t *testing.T) {
	t.Parallel()
	w, cmd := openWindow(t, 100, 100), wordCount(t, "2", "--set", "input=-")
	w.start(cmd)
	w.press("to be\nor not\nto be\n\x04")
	require.NoError(t, cmd.Wait())
	assert.NotContains(t, w.finish(), "in/s")
	assert.Regexp(t, `^to be\nor not\nto be\nword +count\nbe +2\n`, w.text())
}

func TestABackgroundJobDrawsNothingAndDoesNotLinger(t *testing.T) {
	t.Parallel()
	w, job := openWindow(t, 100, 100), wordCount(t, "100", "--http", "0")
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-mc", `"$@" & wait $!`, "sh"}, job.Args...)...)
	w.start(cmd)
	w.await("60 tuples in")
	require.NoError(t, cmd.Wait())
	assert.NotContains(t, w.finish(), "in/s")
}

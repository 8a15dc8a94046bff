package shell

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/stormhost/stormhost/resources"
)

// watchdog outlives the host, even a killed one. Its input lists process groups
// as they come (+) and go (-); at its end it kills those that are left. Where
// there is /proc it also finds descendants that have left their group, by the
// workspace's name in their environment.
const watchdog = `
trap '' HUP INT QUIT TERM
groups=' '
while read -r sign group; do
	case $sign in
	+) groups="$groups$group " ;;
	-) groups="${groups%% $group *} ${groups#* $group }" ;;
	esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
for file in $(grep -lsF -e "$1/" /proc/[0-9]*/environ); do
	file=${file#/proc/}
	kill -s KILL "${file%/environ}"
done
exec rm -rf -- "$1"
`

// A workspace is what children share: a temporary folder, which holds our
// adapters and the pid folders, and the watchdog that clears up after them.
type workspace struct {
	dir      string
	watchdog *exec.Cmd
	groups   io.WriteCloser
	users    int // guarded by shared
}

// shared is the workspace of the children that run now, if any do.
var shared struct {
	sync.Mutex
	*workspace
}

func joinWorkspace() (*workspace, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.workspace == nil {
		w, err := newWorkspace()
		if err != nil {
			return nil, fmt.Errorf("preparing a temporary folder for the children: %w", err)
		}
		shared.workspace = w
	}
	shared.users++
	return shared.workspace, nil
}

func newWorkspace() (*workspace, error) {
	root, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	w := new(workspace)
	if w.dir, err = os.MkdirTemp(root, "stormhost-"); err != nil {
		return nil, err
	}
	w.watchdog = exec.Command("/bin/sh", "-c", watchdog, "stormhost-watchdog", w.dir)
	w.watchdog.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	w.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if w.groups, err = w.watchdog.StdinPipe(); err == nil {
		err = w.watchdog.Start()
	}
	if err == nil {
		err = resources.Install(w.dir)
	}
	if err != nil {
		w.clear()
		return nil, err
	}
	return w, nil
}

func (w *workspace) watch(group int)  { fmt.Fprintln(w.groups, "+", group) }
func (w *workspace) forget(group int) { fmt.Fprintln(w.groups, "-", group) }

// leave clears the workspace if the caller was its last user.
func (w *workspace) leave() {
	shared.Lock()
	w.users--
	last := w.users == 0
	if last {
		shared.workspace = nil
	}
	shared.Unlock()
	if last {
		w.clear()
	}
}

func (w *workspace) clear() {
	if w.watchdog.Process != nil {
		_ = w.groups.Close()
		_ = w.watchdog.Wait()
	}
	_ = os.RemoveAll(w.dir) // in case the watchdog never ran, or was killed
}

package testenv

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// isolatedVar is set for every process in a namespace of ours.
const isolatedVar = "STORMHOST_TEST_ISOLATED"

// IsolatedCommand is [exec.CommandContext] for a command with a network and
// process ids of its own. It can reach only its own loopback, and all that it
// starts ends when it does, or is killed. Its Env is [Environ]: append to that.
//
// It needs Linux, unshare and ip, and root or user namespaces.
func IsolatedCommand(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	if err := canIsolate(); err != nil {
		return nil, err
	}
	argv := slices.Concat(unshare(), []string{name}, args)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = Environ(isolatedVar + "=1")
	dieWithParent(cmd)
	return cmd, nil
}

var canIsolate = sync.OnceValue(func() error {
	if err := run("", append(unshare(), "true")...); err != nil {
		return unavailable("a network namespace", err)
	}
	return nil
})

// unshare returns the words to put before a command. The shell stays, as
// process 1, to reap orphans.
func unshare() []string {
	argv := []string{"unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Geteuid() != 0 {
		argv = append(argv, "--user", "--map-root-user")
	}
	return append(argv, "sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit $?`, "sh")
}

// Isolated reports whether the test runs in a namespace of its own. If it does
// not, Isolated runs the test again in one, as [IsolatedCommand] does, and
// passes on the result. No registry can be reached from there, so install first:
//
//	jars := testenv.StormJars(t)
//	if !testenv.Isolated(t) {
//		return
//	}
func Isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVar) != "" {
		return true
	}
	cmd, err := IsolatedCommand(t.Context(), must(t, os.Executable), rerunFlags(t)...)
	check(t, err)
	out, err := cmd.CombinedOutput()
	// Indented, so that "go test" does not take the lines for its own.
	t.Logf("in the namespace:\n%s", out)
	switch {
	case err != nil:
		t.Fatalf("the test failed in its namespace: %v", err)
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" ("):
		t.SkipNow()
	case !strings.Contains(string(out), "--- PASS: "+t.Name()+" ("):
		t.Fatal("the test did not run in its namespace")
	}
	return false
}

// rerunFlags selects t alone, and those of its subtests that -run selects.
func rerunFlags(t *testing.T) []string {
	levels := strings.Split(t.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	if asked := strings.Split(flag.Lookup("test.run").Value.String(), "/"); len(asked) > len(levels) {
		levels = append(levels, asked[len(levels):]...)
	}
	flags := []string{"-test.v", "-test.run=" + strings.Join(levels, "/")}
	if deadline, ok := t.Deadline(); ok {
		// Earlier than ours, so that the stacks of a hang are the useful ones.
		flags = append(flags, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	return flags
}

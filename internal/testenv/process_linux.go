package testenv

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the exits that run no cleanup, such as a test's timeout.
func dieWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

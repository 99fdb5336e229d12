//go:build unix

package cdp

import (
	"os"
	"os/exec"
	"syscall"
)

// Detach gives a process a group of its own, out of reach of signals to ours.
func Detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func passPipes(command *exec.Cmd, commands, replies *os.File) {
	command.ExtraFiles = []*os.File{commands, replies}
}

func killTree(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL)
}

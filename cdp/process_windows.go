package cdp

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// Detach gives a process a group of its own, out of reach of Ctrl-C in ours.
func Detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func passPipes(command *exec.Cmd, commands, replies *os.File) {
	command.SysProcAttr.AdditionalInheritedHandles = []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}
	command.Args = append(command.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", commands.Fd(), replies.Fd()))
}

// killTree ends the browser process, whose job object takes the others with it.
func killTree(leader int) {
	if process, err := os.FindProcess(leader); err == nil {
		_ = process.Kill()
	}
}

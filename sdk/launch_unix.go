//go:build !windows

package sdk

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// inherit prepares the command with a file, and returns the descriptor that it will have there.
func inherit(command *exec.Cmd, file *os.File) uintptr {
	// A session of its own keeps the terminal's signals away, and lets its children be ended with it.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.ExtraFiles = append(command.ExtraFiles, file)
	return uintptr(2 + len(command.ExtraFiles))
}

func killFamily(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// leaveStoppingToAgent ignores the signal that service managers send to a whole group, so that the agent can drain.
func leaveStoppingToAgent() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
}

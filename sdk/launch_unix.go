//go:build !windows

package sdk

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// inherit passes a file to the command and returns the descriptor that it will have there.
func inherit(command *exec.Cmd, file *os.File) uintptr {
	command.ExtraFiles = append(command.ExtraFiles, file)
	return uintptr(2 + len(command.ExtraFiles))
}

// leaveStoppingToAgent ignores the signal that service managers send to a whole group, so that the agent can drain.
func leaveStoppingToAgent() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
}

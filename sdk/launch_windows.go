package sdk

import (
	"os"
	"os/exec"
	"syscall"
)

// inherit passes a file to the command and returns the handle that it will have there.
func inherit(command *exec.Cmd, file *os.File) uintptr {
	command.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(file.Fd())}}
	return file.Fd()
}

func killFamily(leader *os.Process) { _ = leader.Kill() }

func leaveStoppingToAgent() {}

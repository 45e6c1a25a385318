package host

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// relaxTimers gives the processes that this goroutine starts a looser timer, until the returned function
// is called. After every wake-up the Go runtime polls on a 20 µs timer, which in a plugin that wakes
// for each batch costs a twentieth of all CPU time.
func relaxTimers() (restore func()) {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(500*time.Microsecond), 0, 0, 0)
	return func() {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0)
		runtime.UnlockOSThread()
	}
}

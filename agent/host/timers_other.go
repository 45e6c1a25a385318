//go:build !linux

package host

func relaxTimers() (restore func()) { return func() {} }

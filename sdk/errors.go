package sdk

import (
	"fmt"
	"time"
)

// RetryError asks the agent to send an item again after a wait.
type RetryError struct {
	Err   error
	After time.Duration
}

// Retry marks err as passing. Any other error rejects its item for good.
func Retry(err error, after time.Duration) error {
	if err == nil {
		return nil
	}
	return &RetryError{Err: err, After: after}
}

func (e *RetryError) Error() string { return e.Err.Error() }
func (e *RetryError) Unwrap() error { return e.Err }

// SettingError blames one setting for a failed Configure.
type SettingError struct {
	Setting string
	Err     error
}

func (e *SettingError) Error() string { return e.Setting + ": " + e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

// guard turns a panic into an error, which would otherwise end the process and every call in it.
func guard(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the plugin panicked: %v", cause)
		}
	}()
	return call()
}

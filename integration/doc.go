// Package integration tests and benchmarks the real binary, as users run it.
package integration

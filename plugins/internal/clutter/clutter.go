// Package clutter knows the files that systems and editors leave in folders and archives.
package clutter

import "strings"

// Is reports whether a file or folder of this name is hidden or was never meant to be read.
func Is(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX" ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

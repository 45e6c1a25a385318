// Package suggest words the hint that follows a misspelt name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Hint returns "did you mean" with the nearest of the known names, or lists them when none is near.
func Hint(given string, known []string) string {
	if len(known) == 0 {
		return "there is none"
	}
	given = given[:min(len(given), 100)] // it may come from a document
	distance := func(name string) int { return levenshtein.Distance(strings.ToLower(given), name, nil) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(given)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
}

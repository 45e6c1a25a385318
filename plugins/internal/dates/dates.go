// Package dates reads the ways in which documents state their date.
package dates

import (
	"cmp"
	"strings"
	"time"
)

var layouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
	time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 MST", "2006-01-02 15:04",
	"2006/01/02", "2006.01.02", "2006-1-2", "2006年1月2日", "20060102",
	"January 2, 2006", "January 2 2006", "Jan 2, 2006", "Jan. 2, 2006", "Jan 2 2006", "2 January 2006", "2 January, 2006", "2 Jan 2006",
	"2-Jan-2006", "Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 MST",
}

// Parse returns the time in UTC, and whether text is a date. A time without a zone is taken as UTC.
// 01/02/2024, which can be read in two ways, is no date.
func Parse(text string) (time.Time, bool) {
	text = strings.TrimSpace(text)
	for _, layout := range layouts {
		// Failing to parse is slow, and most of what is tried is no date.
		if len(text) < max(len("2006-1-2"), len(layout)-len("Z07:00")) || len(text) > len(layout)+len(".123456789") || isDigit(text[0]) != isDigit(layout[0]) || isDigit(layout[3]) && !isDigit(text[3]) {
			continue
		}
		if parsed, err := time.Parse(layout, text); err == nil && parsed.Year() >= 1970 && parsed.Year() < 3000 {
			return parsed.UTC(), true
		}
	}
	if len(text) > len("31/12/2006") {
		return time.Time{}, false
	}
	if dotted, err := time.Parse("2.1.2006", text); err == nil {
		return dotted, true
	}
	dayFirst, dayErr := time.Parse("2/1/2006", text)
	monthFirst, monthErr := time.Parse("1/2/2006", text)
	if dayErr == nil && monthErr == nil && !dayFirst.Equal(monthFirst) {
		return time.Time{}, false
	}
	return cmp.Or(dayFirst, monthFirst), dayErr == nil || monthErr == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

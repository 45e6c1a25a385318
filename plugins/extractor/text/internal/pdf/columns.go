package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// regions divides a page's runs into the areas that are read one after the other: what spans the page,
// and each column of prose beside another. A table stays in one region. Each is sorted by lines.
func regions(runs []*run, depth int) [][]*run {
	const maxDepth = 2
	runs = sortByLines(runs)
	gutter, found := findGutter(runs)
	if !found || depth > maxDepth {
		return [][]*run{runs}
	}
	var result [][]*run
	var spanning, band []*run
	endBand := func() {
		var left, right []*run
		for _, r := range band {
			if r.right <= gutter {
				left = append(left, r)
			} else {
				right = append(right, r)
			}
		}
		if areColumns(left, right) {
			result = slices.Concat(result, [][]*run{spanning}, regions(left, depth+1), regions(right, depth+1))
			spanning = nil
		} else {
			spanning = append(spanning, band...)
		}
		band = nil
	}
	for _, r := range runs {
		if r.left < gutter && gutter < r.right {
			endBand()
			spanning = append(spanning, r)
		} else {
			band = append(band, r)
		}
	}
	endBand()
	return append(result, spanning)
}

func sortByLines(runs []*run) []*run {
	runs = slices.SortedStableFunc(slices.Values(runs), func(a, b *run) int { return cmp.Compare(a.middle(), b.middle()) })
	for start := 0; start < len(runs); {
		end := start + 1
		for end < len(runs) && runs[end].middle()-runs[start].middle() < min(runs[start].size, runs[end].size)/3 {
			end++
		}
		slices.SortStableFunc(runs[start:end], func(a, b *run) int { return cmp.Compare(a.left, b.left) })
		start = end
	}
	return runs
}

// joinLines puts together the pieces of a line that were drawn at different times, as links often are.
func joinLines(runs []*run) []*run {
	var lines []*run
	for _, r := range sortByLines(runs) {
		last := len(lines) - 1
		if last >= 0 && lines[last].down(r.box) > r.height()/2 && math.Abs(r.left-lines[last].right) < 0.45*r.size && len(lines[last].text) < 1000 {
			lines[last] = lines[last].joined(r)
		} else {
			lines = append(lines, r)
		}
	}
	return lines
}

func extent(runs []*run) box {
	bounds := runs[0].box
	for _, r := range runs {
		bounds = bounds.union(r.box)
	}
	return bounds
}

// findGutter returns the x, away from the edges, that has the most text wholly on its lesser side.
func findGutter(runs []*run) (float64, bool) {
	const steps, minRuns = 200, 3
	if len(runs) < 2*minRuns {
		return 0, false
	}
	bounds := extent(runs)
	best, bestScore := 0.0, 0
	for step := steps / 5; step <= steps*4/5; step++ {
		x := bounds.left + bounds.width()*float64(step)/steps
		left, right, crossing := 0, 0, 0
		for _, r := range runs {
			switch {
			case r.right <= x:
				left++
			case r.left >= x:
				right++
			default:
				crossing++
			}
		}
		if score := len(runs)*min(left, right, minRuns*4) - crossing*minRuns*8; min(left, right) >= minRuns && (score > bestScore || bestScore == 0) {
			best, bestScore = x, score
		}
	}
	return best, bestScore != 0
}

// areColumns tells two columns of a page from two of a table.
func areColumns(left, right []*run) bool {
	if len(left) < 3 || len(right) < 3 {
		return false
	}
	// A table is drawn row by row, but one column is drawn whole before the next.
	drawnApart := slices.MaxFunc(left, byOrder).order < slices.MinFunc(right, byOrder).order && (len(left) > 8 || isProse(left)) && (isProse(left) || isProse(right))
	return drawnApart || isProse(left) && isProse(right)
}

func byOrder(a, b *run) int { return a.order - b.order }

// isProse reports whether most of the runs are full lines of several words.
func isProse(runs []*run) bool {
	width := extent(runs).width()
	full := 0
	for _, r := range runs {
		if r.width() > 0.75*width && strings.Count(r.text, " ") >= 3 {
			full++
		}
	}
	return 2*full > len(runs)
}

package iace

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// fileKinds lists what can be said of a file, the strongest hash first.
var fileKinds = []string{sdk.TypeSHA256, sdk.TypeSHA512, sdk.TypeSHA1, sdk.TypeMD5, sdk.TypeSSDeep, sdk.TypeTLSH, sdk.TypeFileName, sdk.TypeFilePath}

func fileKind(m *mention) int { return slices.Index(fileKinds, m.Type) }

// isAside reports whether a value stands in a file's record without being that file's: an import hash,
// a name in the column of parents, or one that a description mentions.
func (r *report) isAside(m *mention) bool {
	if m.family == familyHash {
		return r.isHashOfPart(m)
	}
	block := &r.Blocks[m.block]
	label := strings.ToLower(block.Label)
	return block.Kind == sdk.BlockCell && (r.plainWordsAround(m, 1) > 0 ||
		slices.ContainsFunc([]string{"parent", "drop", "load", "descr", "note", "comment", "target"}, func(word string) bool { return strings.Contains(label, word) }))
}

// joint is how firmly the text ties two neighbouring mentions.
type joint int

const (
	apart joint = iota
	// stacked is on the next line, labelled is that with a label such as "MD5:", and inLine is on the same line or row.
	stacked
	labelled
	inLine
)

// groupFiles links the hashes and name that describe one file. Where the layout allows two readings, it links nothing.
func (r *report) groupFiles() {
	var run []*mention
	var joints []joint
	asides := 0
	for _, i := range r.outer {
		m := &r.mentions[i]
		if fileKind(m) < 0 {
			continue
		} else if r.isAside(m) {
			asides++
			continue
		}
		between := apart
		if len(run) > 0 {
			between = r.joint(run[len(run)-1], m, asides)
		}
		if between == apart {
			divide(run, joints)
			run, joints = run[:0], joints[:0]
		}
		run, joints, asides = append(run, m), append(joints, between), 0
	}
	divide(run, joints)
}

func (r *report) joint(a, b *mention, asides int) joint {
	const maxGap = 200
	rowA, rowB := r.Blocks[a.block].Row, r.Blocks[b.block].Row
	if rowA > 0 && rowA == rowB && a.block != b.block {
		if a.alone && b.alone {
			return inLine
		}
		return apart
	}
	if b.Start-a.End > maxGap || b.value != a.value+1+asides {
		return apart
	}
	r.scratch = r.tokenize(r.scratch[:0], sdk.Span{Start: a.End, End: b.Start})
	isLabelled, gap := false, r.Text[a.End:b.Start]
	lineStart := a.End + strings.LastIndexByte(gap, '\n')
	for i := range r.scratch {
		switch t := &r.scratch[i]; {
		case !t.IsWord():
		case r.meanings.of(t.Stem).glue:
			isLabelled = true
		case a.alone && b.alone && t.Start < lineStart && r.isAttribute(t.Start, a.End):
		default:
			return apart
		}
	}
	switch {
	case strings.Contains(gap, "\n") && isLabelled && a.alone:
		return labelled
	case strings.Contains(gap, "\n") && a.alone && rowA == rowB && r.Blocks[b.block].Kind != sdk.BlockListItem:
		return stacked
	case strings.Contains(gap, "\n") && a.alone:
		return apart // each row or bullet is an item of its own
	case strings.Contains(gap, ". ") || strings.Contains(gap, ";") || strings.Contains(gap, ",") && !isLabelled && !a.alone:
		return apart
	}
	return inLine
}

// isAttribute reports whether an offset is in a line such as "Compiled: 2024-01-05", which a file's record may hold.
func (r *report) isAttribute(offset, from int) bool {
	start := strings.LastIndexByte(r.Text[from:offset], '\n')
	line, _, _ := strings.Cut(r.Text[from+start+1:], "\n")
	_, value, found := strings.Cut(line, ":")
	return start >= 0 && found && strings.TrimSpace(value) != ""
}

// divide cuts a run of mentions into files: by lines if some line says several things, else by the pattern that its kinds repeat in.
func divide(run []*mention, joints []joint) {
	if len(run) < 2 {
		return
	}
	files := records(run)
	// Lines that each say several things are files, unless labels carry a record on over the next lines.
	if slices.Contains(joints, inLine) && (slices.Contains(joints, stacked) || !isRegular(files) || !startLines(files, joints)) {
		start := 0
		for i := 1; i <= len(run); i++ {
			if i == len(run) || joints[i] != inLine {
				if line := records(run[start:i]); isRegular(line) {
					link(line)
				}
				start = i
			}
		}
		return
	}
	// A few unlabelled lines may be as many items of a list, unless they are the three usual hashes.
	isTriple := len(run) == 3 && !slices.ContainsFunc(run, func(m *mention) bool { return m.family != familyHash })
	if isRegular(files) && (len(files) > 1 || isTriple || !slices.Contains(joints, stacked)) {
		link(files)
	}
}

// startLines reports whether no file ends in the middle of a line.
func startLines(files [][]*mention, joints []joint) bool {
	start := 0
	for _, file := range files {
		if joints[start] == inLine {
			return false
		}
		start += len(file)
	}
	return true
}

// records starts a new file wherever a kind comes again.
func records(run []*mention) (files [][]*mention) {
	start, seen := 0, 0
	for i, m := range run {
		if seen&(1<<fileKind(m)) != 0 {
			files, start, seen = append(files, run[start:i]), i, 0
		}
		seen |= 1 << fileKind(m)
	}
	return append(files, run[start:])
}

func isRegular(files [][]*mention) bool {
	return !slices.ContainsFunc(files, func(file []*mention) bool { return len(file) < 2 || fileKind(file[0]) != fileKind(files[0][0]) })
}

func link(files [][]*mention) {
	const maxLinks = 50
	for _, file := range files {
		strongest := slices.MinFunc(file, func(a, b *mention) int { return fileKind(a) - fileKind(b) })
		for _, m := range file {
			link := sdk.Link{Relation: sdk.RelationSameFile, Type: m.Type, Value: m.Value}
			if strongest.family != familyHash {
				break
			}
			if m.inFile = true; m != strongest && len(strongest.judgment.Links) < maxLinks && !slices.Contains(strongest.judgment.Links, link) {
				strongest.judgment.Links = append(strongest.judgment.Links, link)
			}
		}
	}
}

package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// column is what the stacks that start at one place show about where their lines wrap.
type column struct {
	// edge is the end of its longest line. It is only known to be a limit when cuts is set.
	edge float64
	// cuts says that some value in it can only have been cut by the edge.
	cuts bool
	// halves counts the stacks of exactly two lines of 32 hex digits, and wholes those with any other number of them.
	halves, wholes int
}

func measureColumns(stacks []*stack) {
	columns := map[int]*column{}
	for _, s := range stacks {
		place := int(s.left / 4)
		if s.column = cmp.Or(columns[place], columns[place-1], columns[place+1]); s.column == nil {
			s.column = &column{edge: s.right}
		}
		columns[place], s.column.edge = s.column, max(s.column.edge, s.right)
	}
	for _, s := range stacks {
		md5Sized := 0
		for i, line := range s.lines {
			if len(line.text) == 32 && isHex(line.text) {
				md5Sized++
			}
			s.column.cuts = s.column.cuts || s.cutLines(i) > 0
		}
		if md5Sized == 2 && len(s.lines) == 2 {
			s.column.halves++
		} else if md5Sized > 0 {
			s.column.wholes++
		}
	}
}

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func isHashLength(length int) bool {
	return length == 32 || length == 40 || length == 64 || length == 128
}

// continuesHash reports whether the stack ends in a piece of a hash that r takes further.
func continuesHash(s *stack, r *run) bool {
	const minPiece = 8
	length := 0
	for _, line := range slices.Backward(s.lines) {
		word := line.text[strings.LastIndexAny(line.text, " :")+1:]
		if !isHex(word) || len(word) < minPiece || length > 128 {
			break
		}
		if length += len(word); word != line.text {
			break
		}
	}
	next, _, _ := strings.Cut(r.text, " ")
	return length > 0 && isHex(next) && (!isHashLength(length) && length+len(next) <= 128 && !isHashLength(len(next)) || length == 40 && len(next) == 24)
}

// text joins the lines. A value that the edge of its column cut up is made whole again. header is the cell's, if it is one.
func (s *stack) text(header string, words func() map[string]bool) string {
	// Two MD5s in every cell of a column are less likely than SHA-256s cut in half.
	header = strings.ToLower(header)
	if len(s.lines) == 2 && isHex(s.lines[0].text+s.lines[1].text) && s.column.halves > 1 && s.column.wholes == 0 &&
		!strings.Contains(header, "md5") && !strings.Contains(header, "ja3") && !strings.Contains(header, "imp") {
		return s.lines[0].text + s.lines[1].text
	}
	var joined strings.Builder
	gluedUntil := 0
	for i, line := range s.lines {
		if i >= gluedUntil {
			gluedUntil = i + s.cutLines(i)
		}
		switch {
		case i+1 == len(s.lines) || i < gluedUntil:
			joined.WriteString(line.text)
		case strings.HasSuffix(line.text, "-") && words()[strings.TrimSuffix(lastToken(line), "-")+strings.TrimRight(firstToken(s.lines[i+1]), ".,;:")]:
			joined.WriteString(strings.TrimSuffix(line.text, "-")) // the word stands elsewhere without a hyphen
		default:
			joined.WriteString(line.text + "\n")
		}
	}
	return joined.String()
}

func lastToken(line *run) string { return line.text[strings.LastIndexByte(line.text, ' ')+1:] }

func firstToken(line *run) string {
	token, _, _ := strings.Cut(line.text, " ")
	return token
}

// cutLines returns over how many more lines the token that ends line i runs as one value.
func (s *stack) cutLines(i int) int {
	const maxPieces = 24
	pieces := []string{lastToken(s.lines[i])}
	for n := i; n+1 < len(s.lines) && len(pieces) < maxPieces && s.wrapsAfter(n); n++ {
		next := firstToken(s.lines[n+1])
		if startsURL(next) && strings.Contains(strings.Join(pieces, ""), "/") {
			break
		}
		if pieces = append(pieces, next); next != s.lines[n+1].text {
			break
		}
	}
	for count := len(pieces); count > 1; count-- {
		if s.areOneValue(pieces[:count], pieces[count-1] != s.lines[i+count-1].text) {
			return count - 1
		}
	}
	return 0
}

func startsURL(token string) bool {
	return strings.Contains(token, "://") || strings.Contains(token, "]//")
}

// wrapsAfter reports whether line n stops where it had to.
func (s *stack) wrapsAfter(n int) bool {
	line := s.lines[n]
	room := (s.column.edge - line.right) / (line.width() / float64(utf8.RuneCountInString(line.text))) // in characters
	if strings.HasSuffix(line.text, "-") {
		return true
	}
	// Browsers and word processors also break after punctuation, when the next part would not fit.
	nextPart := strings.IndexAny(firstToken(s.lines[n+1])+"-", "-/?") + 1
	return !line.spaced && (room < 2.5 || strings.ContainsAny(line.text[len(line.text)-1:], `/?\]`) && room < float64(nextPart+2))
}

// areOneValue decides on pieces from lines that follow each other. wordsFollow says that more comes after the last on its line.
func (s *stack) areOneValue(pieces []string, wordsFollow bool) bool {
	joined, tail := strings.Join(pieces, ""), pieces[len(pieces)-1]
	head := joined[:len(joined)-len(tail)]
	whole, isValue := coveringMatch(joined)
	if !isValue {
		return false
	}
	if isHex(whole.Value) { // where each piece is a hash by itself, the scanner decides by the label
		return slices.ContainsFunc(pieces, func(piece string) bool { return !isHashLength(len(piece)) }) && (len(pieces) > 2 || !isHashLength(len(head)))
	}
	headMatch, headIsValue := coveringMatch(head)
	tailMatch, tailIsValue := coveringMatch(tail)
	tailIsValue = tailIsValue && tailMatch.Type != sdk.TypeFileName
	bare := strings.TrimRight(tail, ".,;:)")
	tailIsWord := !strings.ContainsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) })
	first, _ := utf8.DecodeRuneInString(tail)
	switch {
	case strings.HasSuffix(head, "-"):
		return true
	case !headIsValue:
		// It may be a word before a value, unless it has a value's punctuation or is all of its line.
		fillsLine := slices.ContainsFunc(s.lines, func(line *run) bool { return line.text == pieces[0] }) && (len(head) > 12 || s.column.cuts)
		return strings.ContainsAny(head, `[/\@.`) && !strings.HasSuffix(head, ".") || fillsLine && !strings.HasSuffix(head, ":") || !tailIsValue && !tailIsWord || startsURL(joined)
	case tailIsValue:
		return s.column.cuts && !strings.HasSuffix(head, ",") || headMatch.Type == sdk.TypeURL && len(pieces) > 2
	case strings.ContainsAny(head[len(head)-1:], ".,;:") && (wordsFollow || unicode.IsUpper(first)), first == '(', tail == "N/A":
		return false
	case whole.Type == sdk.TypeIPv4:
		return true
	case scan.HasExtension(head) && headMatch.Type != sdk.TypeDomain:
		return strings.ContainsRune("?&#/.", first) || scan.HasExtension(head+bare)
	case tailIsWord:
		return !wordsFollow && (s.column.cuts || !unicode.IsUpper(first) && (whole.Type == sdk.TypeURL || len(bare) <= 3))
	}
	return whole.Type != sdk.TypeFileName && (s.column.cuts || strings.ContainsFunc(tail, func(r rune) bool { return unicode.IsLower(r) || r == '/' }))
}

// coveringMatch returns the indicator that takes up all of a token but its punctuation.
func coveringMatch(token string) (covering scan.Match, found bool) {
	start, end := len(token)-len(strings.TrimLeft(token, `("“‘<`)), len(strings.TrimRight(token, `.,;:)"”’>`))
	scan.Scan(token, nil, func(match scan.Match) {
		if !found && match.Start <= start && match.End >= end {
			covering, found = match, true
		}
	})
	return covering, found
}

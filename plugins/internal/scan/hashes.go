package scan

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

const (
	md5Length    = 32
	sha1Length   = 40
	sha256Length = 64
	tlshLength   = 70
	sha512Length = 128
	// minFragment is the shortest piece that can open a wrapped hash.
	minFragment = 8
	// labelReach is how far after its label, or after the last hash under that label, a hash still takes it.
	labelReach = 100
	maxLine    = 300
)

func hashType(length int) string {
	switch length {
	case md5Length:
		return sdk.TypeMD5
	case sha1Length:
		return sdk.TypeSHA1
	case sha256Length:
		return sdk.TypeSHA256
	case sha512Length:
		return sdk.TypeSHA512
	}
	return ""
}

type hashState struct {
	// label is the type last named in the text, and labelEnd where its reach is counted from.
	label    string
	labelEnd int
	// headerEnd is where the label itself ended.
	headerEnd int
	// named lists the types on the label's line. Several are a table's header.
	named []string
	// used holds the starts of pieces further on that already went into a hash.
	used []int
	// dumpNext is the start of the line after one of a hex dump.
	dumpNext int
}

// hashLabel returns the type that the text starts by naming, and the length of the name.
func hashLabel(text string) (string, int) {
	for _, name := range [...]string{sdk.TypeMD5, sdk.TypeJA3, sdk.TypeTLSH} {
		if hasPrefixFold(text, name) {
			return name, len(name)
		}
	}
	if hasPrefixFold(text, "sha") {
		number := strings.TrimLeft(text[3:min(len(text), 8)], "-_ ")
		for _, name := range [...]string{sdk.TypeSHA256, sdk.TypeSHA512, sdk.TypeSHA1} {
			if strings.HasPrefix(number, name[3:]) {
				return name, min(len(text), 8) - len(number) + len(name) - 3
			}
		}
	}
	return "", 0
}

func (s *scanner) noteLabel(start int) int {
	label, length := hashLabel(s.text[start:])
	if label == "" {
		return 0
	}
	h := &s.hashes
	sameLine := h.label != "" && start-h.labelEnd < labelReach && h.labelEnd <= start && !strings.Contains(s.text[h.labelEnd:start], "\n")
	if sameLine && h.label == sdk.TypeJA3 && label == sdk.TypeMD5 && strings.Trim(s.text[h.labelEnd:start], " (_-sS") == "" {
		label = sdk.TypeJA3 // "JA3 (MD5)"
	}
	afterValue := sameLine && all(s.behind(h.labelEnd, minFragment), hex)
	if !sameLine || afterValue || len(h.named) > 8 {
		h.named = h.named[:0]
	}
	if !slices.Contains(h.named, label) {
		h.named = append(h.named, label)
	}
	h.label, h.labelEnd, h.headerEnd = label, start+length, start+length
	return start + length
}

// labelOf returns the type that a table's header or the text before it gives the hash at start, if any.
func (s *scanner) labelOf(start int) string {
	header := s.columnHeader(start)
	var named []string
	for i := range len(header) {
		if label, _ := hashLabel(header[i:]); label != "" {
			named = append(named, label)
		}
	}
	if len(named) == 1 {
		return named[0]
	}
	h := &s.hashes
	if h.label == "" || start < h.labelEnd || start-h.labelEnd > labelReach {
		return ""
	}
	between := s.text[h.labelEnd:start]
	if line := s.lineBefore(start, maxLine); len(h.named) > 1 && start-len(line) > h.headerEnd {
		return h.columnLabel(line)
	}
	if h.label == sdk.TypeJA3 && endsTopic(between) {
		return ""
	}
	return h.label
}

// columnLabel returns the header's entry for the next hash of a row, if that is a JA3. The others show by their length.
func (h *hashState) columnLabel(rowSoFar string) string {
	column := 0
	for word := range strings.FieldsFuncSeq(rowSoFar, func(r rune) bool { return r > 'z' || classes[r]&alphanumeric == 0 }) {
		if hashType(len(word)) != "" && all(word, hex) {
			column++
		}
	}
	if column < len(h.named) && h.named[column] == sdk.TypeJA3 {
		return sdk.TypeJA3
	}
	return ""
}

// endsTopic reports whether a sentence ends, or a new line has words, between a label and a value.
func endsTopic(between string) bool {
	_, nextLine, _ := strings.Cut(between, "\n")
	return strings.Contains(between, ". ") || classesIn(nextLine)&letter != 0
}

// digest tries hashes and wallets on a word.
func (s *scanner) digest(start, end int, kinds class) int {
	if oneOf(s.text[start]|0x20, "msjt") {
		if afterLabel := s.noteLabel(start); afterLabel > 0 && end-afterLabel >= md5Length && all(s.text[afterLabel:end], hex) {
			return s.hash(afterLabel, end)
		}
	}
	word := s.text[start:end]
	switch {
	case len(word) < minFragment:
		return 0
	case kinds&notHex == 0:
		return s.hash(start, end)
	case len(word) < minWalletLength:
		return 0
	case len(word) == tlshLength+2 && strings.HasPrefix(word, "T1") && all(word[2:], hex):
		return s.found(sdk.TypeTLSH, word, start, end)
	case strings.HasPrefix(word, "0x") && all(word[2:], hex) && hashType(len(word)-2) != "" && s.labelOf(start) == hashType(len(word)-2):
		return s.foundHash(word[2:], start+2, end)
	}
	if walletType := wallet(word); walletType != "" {
		return s.found(walletType, word, start, end)
	}
	// A table that lost its cell borders glues the next cell's capital letter to a lower-case hash.
	glued := start
	for glued < end && s.is(glued, hex) && !s.is(glued, upper) {
		glued++
	}
	if hashType(glued-start) != "" && s.is(glued, upper) && s.is(glued+1, letter) {
		s.foundHash(s.text[start:glued], start, glued)
	}
	return 0
}

func (s *scanner) hash(start, end int) int {
	h := &s.hashes
	if i := slices.Index(h.used, start); i >= 0 {
		h.used = slices.Delete(h.used, i, i+1)
		return end
	}
	word := s.text[start:end]
	if len(word) < sha256Length && (strings.HasPrefix(s.text[end:], "...") || strings.HasPrefix(s.text[end:], "…")) {
		return end // shortened
	}
	if len(word) < sha512Length && start >= s.addressesFrom && !oneOf(s.at(end), "-.") {
		if joined, last := s.wrappedHash(start, end); joined != "" {
			s.foundHash(joined, start, last)
			return end
		}
	}
	if len(word) == tlshLength && s.labelOf(start) == sdk.TypeTLSH {
		return s.found(sdk.TypeTLSH, word, start, end)
	}
	if hashType(len(word)) == "" {
		return 0
	}
	return s.foundHash(word, start, end)
}

func (s *scanner) foundHash(digits string, start, end int) int {
	const minDistinctDigits = 6
	var seen uint32
	for i := range len(digits) {
		seen |= 1 << (digits[i] % 32)
	}
	const letters = 0b1111110 // where a to f fall, in either case
	// Padding and long decimal numbers are no hashes.
	if bits.OnesCount32(seen) < minDistinctDigits || seen&letters == 0 {
		return 0
	}
	indicatorType, label := hashType(len(digits)), s.labelOf(start)
	if indicatorType == sdk.TypeMD5 && (label == sdk.TypeJA3 || hasPrefixFold(s.ahead(end, 6), " (JA3)")) {
		indicatorType = sdk.TypeJA3
	}
	if label == indicatorType && s.hashes.label != "" {
		s.hashes.labelEnd = max(s.hashes.labelEnd, end)
	}
	if classesIn(digits)&upper != 0 {
		digits = strings.ToLower(digits)
	}
	return s.found(indicatorType, digits, start, end)
}

// wrappedHash joins the pieces of a hash that runs over lines, and returns it with its end.
func (s *scanner) wrappedHash(start, end int) (string, int) {
	const maxPieces = 8
	first := s.text[start:end]
	pieceStart, pieceEnd := s.nextPiece(start, end)
	if pieceStart == 0 {
		return "", 0
	}
	label, inDump := s.labelOf(start), start > 0 && start == s.hashes.dumpNext
	if hashType(len(first)) == "" && pieceEnd-pieceStart == len(first) {
		s.hashes.dumpNext = pieceStart
	}
	if label == hashType(len(first)) && label != "" {
		return "", 0
	}
	joined, adjacent, previousEnd := first, true, end
	var starts []int
	for pieceStart > 0 && len(starts) < maxPieces && len(joined) < sha512Length {
		piece := s.text[pieceStart:pieceEnd]
		joined, starts = joined+piece, append(starts, pieceStart)
		whole := hashType(len(joined))
		if classesIn(joined)&letter == letter {
			break // the pieces differ in case
		}
		// Short ids, one above the other in a table, add up to an MD5's length too easily.
		adjacent = adjacent && strings.TrimSpace(s.text[previousEnd:pieceStart]) == ""
		if whole != "" && (whole == label || !inDump && (adjacent || whole != sdk.TypeMD5) && len(joined) > labelledLength(label) && isPlausibleSplit(first, piece, len(starts), len(joined))) {
			s.hashes.used = append(slices.DeleteFunc(s.hashes.used, func(used int) bool { return used < start }), starts...)
			s.hashes.dumpNext = 0
			return joined, pieceEnd
		}
		if len(piece) < minFragment || hashType(len(piece)) != "" && len(piece) != len(first) {
			break
		}
		previousEnd = pieceEnd
		pieceStart, pieceEnd = s.nextPiece(pieceStart, pieceEnd)
	}
	return "", 0
}

// labelledLength keeps the first two lines of a labelled SHA-256 from passing as a shorter hash.
func labelledLength(label string) int {
	switch label {
	case sdk.TypeSHA256:
		return sha1Length
	case sdk.TypeSHA512:
		return sha256Length
	}
	return 0
}

// isPlausibleSplit decides, where no label does, whether pieces are one hash rather than several values.
func isPlausibleSplit(first, last string, morePieces, total int) bool {
	switch {
	case hashType(len(first)) != "":
		return morePieces == 1 && len(first) == sha1Length && total == sha256Length
	case len(last) == len(first):
		return morePieces == 1 && total == sha1Length
	}
	return hashType(len(last)) == "" || len(last) < len(first)
}

// nextPiece returns the hex word that could continue the one in start:end: the one after a single
// space, the first of the next line, or the one below it in the same column.
func (s *scanner) nextPiece(start, end int) (int, int) {
	piece := func(i int) (int, int) {
		last := s.skip(i, hex, sha512Length)
		if last == i || s.is(last, alphanumeric) || s.is(i-1, alphanumeric) || oneOf(s.at(last), ".-:/") && s.is(last+1, alphanumeric) {
			return 0, 0
		}
		return i, last
	}
	if next, broken := afterLineBreak(s.text, end); broken {
		if from, to := piece(next); from > 0 && (next-end < 4 || strings.Contains(s.text[end:next], ">")) {
			return from, to
		}
	} else if s.at(end) == ' ' && hashType(end-start) == "" && end-start > 2*minFragment {
		if from, to := piece(end + 1); from > 0 && hashType(to-start-1) != "" {
			return from, to
		}
	}
	rest := strings.IndexByte(s.ahead(end, maxLine), '\n')
	column := len(s.lineBefore(start, maxLine))
	if rest < 0 || column == maxLine {
		return 0, 0
	}
	nextLine := end + rest + 1
	if column < len(s.lineAfter(nextLine, maxLine)) {
		if from, to := piece(nextLine + column); from > 0 && (column == 0 || oneOf(s.at(from-1), " \t|")) {
			return from, to
		}
	}
	if hashType(end-start) != "" && rest > 1 {
		return 0, 0
	}
	return piece(s.skip(nextLine, blank, maxLine))
}

// Package names finds ATT&CK's groups, software and campaigns in text.
package names

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/sdk"
)

// table is written by ./derive. An alias that starts with ? is also an ordinary word.
//
//go:embed names.tsv
var table string

type alias struct {
	entity     *kb.Entity
	spelling   string
	isOrdinary bool
}

// index is by the hash of an alias's letters and digits, so that "APT 28", "APT-28" and "apt28" agree.
type index struct {
	aliases map[uint64][]alias
	// prefixes has a bit for the hash of every beginning of an alias.
	prefixes [1 << 14]uint64
}

const hashStart = 14695981039346656037

func extend(hash uint64, c byte) uint64 { return (hash ^ uint64(c|0x20)) * 1099511628211 }

func (x *index) prefixBit(hash uint64) (*uint64, uint64) {
	return &x.prefixes[hash>>20%uint64(len(x.prefixes))], 1 << (hash >> 58)
}

func isAlphanumeric(c byte) bool { return c-'0' < 10 || c|0x20-'a' < 26 }

var builtIn = sync.OnceValue(func() *index {
	x := &index{aliases: map[uint64][]alias{}}
	for _, row := range corpus.Table(table) {
		entity := &kb.Entity{ID: row[0], STIXID: row[1], Created: row[2], Name: strings.TrimPrefix(row[3], "?")}
		entity.Type, _, _ = strings.Cut(entity.STIXID, "--")
		for _, field := range row[3:] {
			spelling, isOrdinary := strings.CutPrefix(field, "?")
			hash := uint64(hashStart)
			for i := range len(spelling) {
				if isAlphanumeric(spelling[i]) {
					hash = extend(hash, spelling[i])
					word, bit := x.prefixBit(hash)
					*word |= bit
				}
			}
			x.aliases[hash] = append(x.aliases[hash], alias{entity, spelling, isOrdinary})
		}
	}
	return x
})

// Mention is one place where a text names an entity.
type Mention struct {
	sdk.Span
	*kb.Entity
	// Cue is the word that shows an ordinary word to be a name here, or "".
	Cue string
}

// Find returns the mentions in order. A name that is also an ordinary word counts where the words beside it
// show a name, and then wherever else the text spells it so.
func Find(text string) []Mention {
	x := builtIn()
	var mentions, doubtful []Mention
	for start := 0; start < len(text); {
		if !isAlphanumeric(text[start]) {
			start++
			continue
		}
		aliases, end := x.longestAt(text, start)
		span := sdk.Span{Start: start, End: end}
		if start = end; len(aliases) == 0 {
			continue
		}
		if mention, isSure := choose(text, span, aliases); mention.Entity == nil || isInAddress(text, span) {
			continue
		} else if isSure {
			mentions = append(mentions, mention)
		} else {
			doubtful = append(doubtful, mention)
		}
	}
	if len(doubtful) == 0 {
		return mentions
	}
	shown := map[string]*kb.Entity{}
	for _, mention := range slices.Backward(mentions) {
		shown[text[mention.Start:mention.End]] = mention.Entity
	}
	for _, mention := range doubtful {
		if mention.Entity = shown[text[mention.Start:mention.End]]; mention.Entity != nil {
			mentions = append(mentions, mention)
		}
	}
	slices.SortFunc(mentions, func(a, b Mention) int { return a.Start - b.Start })
	return mentions
}

// longestAt returns the aliases of the longest name at a word and where it ends, or else where the word ends.
func (x *index) longestAt(text string, i int) (aliases []alias, end int) {
	for start, hash := i, uint64(hashStart); ; {
		for ; i < len(text) && isAlphanumeric(text[i]); i++ {
			hash = extend(hash, text[i])
		}
		if end == 0 {
			end = i
		}
		if word, bit := x.prefixBit(hash); *word&bit == 0 {
			return aliases, end
		}
		if found := x.aliases[hash]; len(found) > 0 && isSpelled(text[start:i], found) {
			aliases, end = found, i
		}
		next := afterJoiner(text, i)
		if next == i || next == len(text) || !isAlphanumeric(text[next]) {
			return aliases, end
		}
		i = next
	}
}

var wideJoiners = []string{"\u00a0", "\u202f", "\u2010", "\u2011", "\u2013", "\r\n", " \n", "  "}

// afterJoiner passes over what can stand between the words of one name.
func afterJoiner(text string, i int) int {
	if i == len(text) {
		return i
	}
	for n := 0; (text[i] >= utf8.RuneSelf || text[i] <= ' ') && n < len(wideJoiners); n++ {
		if strings.HasPrefix(text[i:], wideJoiners[n]) {
			return i + len(wideJoiners[n])
		}
	}
	if strings.IndexByte(" -._@/\n", text[i]) >= 0 {
		return i + 1
	}
	return i
}

// isSpelled keeps plain words, as in "net walker" and "at. Exe", from being run together into a name.
func isSpelled(written string, aliases []alias) bool {
	written = strings.Join(strings.Fields(written), " ")
	gap := strings.IndexAny(written, " ./")
	return gap < 0 || slices.ContainsFunc(aliases, func(a alias) bool {
		return strings.EqualFold(written, strings.ReplaceAll(a.spelling, "-", " ")) || strings.EqualFold(written, a.spelling) ||
			written[gap] == ' ' && written[0] <= 'Z' && written[gap+1] <= 'Z' && gap < len(a.spelling) && a.spelling[gap] <= 'Z'
	})
}

// isInAddress reports whether a word is part of a URL, a host's name, a mail address or encoded data.
func isInAddress(text string, span sdk.Span) bool {
	const reach = 200
	before, after := text[max(0, span.Start-reach):span.Start], text[span.End:min(len(text), span.End+reach)]
	before = before[strings.LastIndexAny(before, " \t\n")+1:]
	if end := strings.IndexAny(after, " \t\n"); end >= 0 {
		after = after[:end]
	}
	return strings.Contains(before, "://") || strings.HasSuffix(before, "@") || strings.HasPrefix(after, "@") || len(before)+len(after) > reach ||
		strings.HasSuffix(before, "+") || strings.HasPrefix(after, "+") || strings.Contains(before+after, "[.]") ||
		slices.ContainsFunc([]string{".com", ".net", ".org", ".io"}, func(suffix string) bool { return strings.Contains(before+after, suffix) })
}

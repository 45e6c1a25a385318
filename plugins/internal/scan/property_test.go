package scan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/assay-cti/assay/sdk"
)

// checkSpans checks that each span is whole characters, and that its text spells its value.
func checkSpans(t *testing.T, text string) {
	t.Helper()
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	var urls []sdk.Span
	Scan(text, nil, func(match Match) {
		if !match.Within(text) || match.Start == match.End || match.Value == "" || !utf8.ValidString(match.Value) {
			t.Fatalf("%q gives %+v", text, match)
		}
		wrapped := slices.Contains(urls, match.Span)
		if match.Type == sdk.TypeURL {
			urls = append(urls, match.Span)
		}
		quote, _ := clean(text[match.Start:match.End])
		rest, wanted := bare(quote), bare(match.Value)
		switch match.Type {
		case sdk.TypeURL:
			_, path, _ := strings.Cut(match.Value, "//")
			wanted = bare(path)
		case sdk.TypeRegistryKey:
			wanted = bare(match.Value[strings.IndexByte(match.Value, '\\'):])
		}
		// Canonical forms only ever drop characters, but for punycode and zeros in IPv6.
		if wrapped || classesIn(quote)&nonASCII != 0 || strings.Contains(quote, "::") || strings.HasPrefix(quote, "[") {
			return
		}
		for _, c := range wanted {
			_, after, found := strings.Cut(rest, string(c))
			if !found {
				t.Fatalf("in %q, %q does not spell %+v", text, text[match.Start:match.End], match)
			}
			rest = after
		}
	})
}

func TestPlantedIndicatorsAreFoundWithTheirOwnText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	digits := func(count int) string {
		return fmt.Sprintf("a1b2c3%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())[:count]
	}
	for range 2000 {
		host, address := "h"+digits(12)+pick(".com", ".co.uk", "-x.top"), fmt.Sprintf("198.51.%d.%d", random.IntN(256), random.IntN(256))
		planted := [][2]string{
			{sdk.TypeDomain, host}, {sdk.TypeIPv4, address}, {sdk.TypeURL, "https://" + host + "/A.php?b=1"}, {sdk.TypeEmail, "x.y@" + host},
			{sdk.TypeMD5, digits(32)}, {sdk.TypeSHA256, digits(64)}, {sdk.TypeCVE, "CVE-2025-12345"}, {sdk.TypeCIDR, address + "/24"},
		}[random.IntN(8)]
		written := strings.ReplaceAll(planted[1], ".", pick(".", "[.]", "(.)", " [dot] ", `\[.\]`, "．"))
		written = strings.Replace(written, "https", pick("https", "hxxps", "hXXps"), 1)
		written = written[:1] + pick("", "\u200b", "\u00ad") + written[1:]
		before := pick("", "Über ﬁles\u00a0", "地址为", "a[.]b “", "x\r\n", "(", "| ", "key=", "\ufeff")
		text := before + written + pick("", ".", ", then", "”.", "。好", "\r\nNext line", ")", " |", "\t5")

		var quotes []string
		Scan(text, nil, func(match Match) {
			if [2]string{match.Type, match.Value} == planted {
				quotes = append(quotes, text[match.Start:match.End])
			}
		})
		if len(quotes) != 1 || quotes[0] != written {
			t.Fatalf("%q: %v was found as %q", text, planted, quotes)
		}
	}
}

func TestShuffledPiecesGiveSoundSpans(t *testing.T) {
	var pieces []string
	for _, kind := range slices.Sorted(maps.Keys(cases)) {
		for _, c := range cases[kind] {
			pieces = append(pieces, c[0])
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		text := ""
		for range 1 + random.IntN(5) {
			piece := []rune(pieces[random.IntN(len(pieces))])
			start := random.IntN(len(piece))
			text += string(piece[start:min(start+1+random.IntN(40), len(piece))])
		}
		checkSpans(t, text)
	}
}

func FuzzScan(f *testing.F) {
	for _, ofKind := range cases {
		for _, c := range ofKind {
			f.Add(c[0])
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkSpans(t, strings.ToValidUTF8(text, "\uFFFD")) })
}

// BenchmarkRepetition shows that no repeated piece makes the time grow faster than the text: the rate
// at 2 MB should be that at 200 KB.
func BenchmarkRepetition(b *testing.B) {
	for _, piece := range []string{
		"plain words. ", "a", "a.", "1.", "a-", "a@", "ab:", "[", "[.]", " ", `\`, `a\.`, `C:\a b`, "/tmp", "http://a.com/", "a.com/", "a.com,", "mutex ", `"`,
		"Mozilla/5.0 (", "0123456789abcdef\n", "é", "%a", "](/", "http://a.com/b&\n", "a+", "user-agent:", `HKLM\`, "0123456789abcdef ",
	} {
		for _, size := range []int{200_000, 2_000_000} {
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				text := strings.Repeat(piece, size/len(piece))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Scan(text, nil, func(Match) {})
				}
			})
		}
	}
}

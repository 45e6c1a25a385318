package pdf

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// box is a rectangle in points, as the text is read: y grows downwards.
type box struct {
	left, top, right, bottom float64
}

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }
func (b box) middle() float64 { return (b.top + b.bottom) / 2 }

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// across and down return by how much two boxes overlap in each direction; a gap is negative.
func (b box) across(o box) float64 { return min(b.right, o.right) - max(b.left, o.left) }
func (b box) down(o box) float64   { return min(b.bottom, o.bottom) - max(b.top, o.top) }

// run is characters that follow each other on one line, with no wider gap than a space.
type run struct {
	box
	text string
	// size is the height of a line in its font.
	size float64
	// order and endOrder are the places of its first and last piece in the page's drawing order.
	order, endOrder int
	// spaced says that a space was drawn after it, so a word ended here.
	spaced bool
}

// joined returns the two as one run, with a space between them unless they touch.
func (r *run) joined(next *run) *run {
	space := " "
	if next.left-r.right < 0.1*r.size && !r.spaced {
		space = ""
	}
	return &run{r.union(next.box), r.text + space + next.text, next.size, r.order, next.endOrder, next.spaced}
}

type page struct {
	// number counts from 1.
	number int
	bounds box
	runs   []*run
	links  []link
	// notes is the text of form fields and comments.
	notes      []string
	pictures   []picture
	characters int
	// unmapped counts the characters that their font gives no meaning.
	unmapped int
	// drawn says that the page is not blank.
	drawn bool
	// turns is how many quarter turns the text is from upright.
	turns int
}

type link struct {
	box
	target string
}

// upright converts a rectangle from the page's own coordinates.
func (p *page) upright(left, top, right, bottom float32) box {
	b := box{float64(left), -float64(top), float64(right), -float64(bottom)}
	b = box{min(b.left, b.right), min(b.top, b.bottom), max(b.left, b.right), max(b.top, b.bottom)}
	for range p.turns {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

// withPage loads a page for the length of a call.
func (f file) withPage(number int, use func(requests.Page) error) error {
	loaded, err := f.engine.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: f.document, Index: number - 1})
	if err != nil {
		return err
	}
	if err := use(requests.Page{ByReference: &loaded.Page}); err != nil {
		return err
	}
	_, err = f.engine.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page})
	return err
}

func (f file) readPage(index int) (*page, error) {
	p := &page{number: index + 1}
	return p, f.withPage(p.number, func(handle requests.Page) error {
		text, err := f.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: handle})
		if err != nil {
			return err
		}
		if err := f.readRuns(p, text.TextPage); err != nil {
			return err
		}
		if _, err := f.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage}); err != nil {
			return err
		}
		bounds, err := f.engine.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: handle})
		if err != nil {
			return err
		}
		p.bounds = p.upright(bounds.Rect.Left, bounds.Rect.Top, bounds.Rect.Right, bounds.Rect.Bottom)
		if err := f.readLinks(p, handle); err != nil {
			return err
		}
		if err := f.readAnnotations(p, handle); err != nil {
			return err
		}
		return f.findPictures(p, handle)
	})
}

// lineEndHyphen is what the engine makes of a hyphen at the end of a line.
const lineEndHyphen = 2

func (f file) readRuns(p *page, text references.FPDF_TEXTPAGE) error {
	count, err := f.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return err
	}
	p.characters, p.turns = count.Count, f.textTurns(text, count.Count)
	builder := runBuilder{page: p}
	for i := range count.Count {
		code, err := f.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return err
		}
		switch r := rune(code.Unicode); {
		case r == '\r' || r == '\n':
			builder.lineEnded = true
		case unicode.IsSpace(r):
			builder.spaced = true
		default:
			place, err := f.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: i})
			if err != nil {
				return err
			}
			builder.add(r, p.upright(place.Rect.Left, place.Rect.Top, place.Rect.Right, place.Rect.Bottom))
		}
	}
	builder.finish()
	return nil
}

// textTurns samples the direction of the text, for pages that are set sideways.
func (f file) textTurns(text references.FPDF_TEXTPAGE, count int) int {
	const samples = 15
	var votes [4]int
	best := 0
	for n := range min(samples, count) {
		if angle, err := f.engine.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: text, Index: n * count / min(samples, count)}); err == nil {
			turns := int(math.Round(float64(angle.CharAngle)/(math.Pi/2))) & 3
			if votes[turns]++; votes[turns] > votes[best] {
				best = turns
			}
		}
	}
	return best
}

// runBuilder gathers characters, in drawing order, into runs.
type runBuilder struct {
	page              *page
	current           *run
	text              []rune
	last              box
	spaced, lineEnded bool
}

func (b *runBuilder) add(r rune, place box) {
	if b.current != nil {
		size := max(b.last.height(), place.height())
		gap := place.left - b.last.right
		sameLine := place.down(b.last) > min(b.last.height(), place.height())/3
		// Text that runs up the margin is one run, though no two of its characters share a line.
		sideways := !b.lineEnded && b.text[len(b.text)-1] != '-' && math.Abs(place.left-b.last.left) < 0.1 && place.down(b.last) > -size/2 && !sameLine
		if !sideways && (!sameLine || gap > 0.75*size || place.right < b.current.left-size) {
			b.finish()
		} else if b.spaced || gap > 0.2*size {
			b.text = append(b.text, ' ')
		}
	}
	if b.current == nil {
		b.current = &run{box: place, order: len(b.page.runs), endOrder: len(b.page.runs)}
	}
	b.current.box, b.last = b.current.union(place), place
	b.current.size += place.height()
	b.spaced, b.lineEnded = false, false
	switch last := len(b.text) - 1; {
	case r == lineEndHyphen || r == '\u00AD' || r == '\uFFFE': // a soft hyphen that was drawn is a hyphen
		b.text = append(b.text, '-')
	case last >= 0 && utf16.IsSurrogate(r) && utf16.IsSurrogate(b.text[last]):
		b.text[last] = utf16.DecodeRune(b.text[last], r)
	case unicode.Is(unicode.Co, r) && last < 0: // a symbol font's bullet
		b.text = append(b.text, '•')
	case r < ' ' || unicode.Is(unicode.Co, r):
		b.text = append(b.text, unicode.ReplacementChar)
		b.page.unmapped++
	default:
		b.text = append(b.text, r)
	}
}

var ligatures = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")

func (b *runBuilder) finish() {
	if b.current == nil {
		return
	}
	b.current.text, b.current.spaced = ligatures.Replace(string(b.text)), b.spaced && b.lineEnded
	b.current.size = max(b.current.size/float64(len(b.text)-strings.Count(b.current.text, " ")), 1)
	b.page.runs = append(b.page.runs, b.current)
	b.current, b.text = nil, b.text[:0]
}

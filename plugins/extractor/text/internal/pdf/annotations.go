package pdf

import (
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

// readAnnotations takes the values of form fields and the text of comments, which are no part of the page's own text.
func (f file) readAnnotations(p *page, handle requests.Page) error {
	count, err := f.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: handle})
	for i := 0; err == nil && i < count.Count; i++ {
		opened, openErr := f.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: handle, Index: i})
		if openErr != nil {
			continue
		}
		kind, kindErr := f.engine.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: opened.Annotation})
		for _, key := range []string{"Contents", "V"} {
			text, textErr := f.engine.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: opened.Annotation, Key: key})
			if kindErr == nil && textErr == nil && kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_LINK {
				p.notes = append(p.notes, strings.ReplaceAll(text.Value, "\r", "\n"))
			}
		}
		_, err = f.engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: opened.Annotation})
	}
	return err
}

func (f file) readLinks(p *page, handle requests.Page) error {
	for position := 0; ; {
		next, err := f.engine.FPDFLink_Enumerate(&requests.FPDFLink_Enumerate{Page: handle, StartPos: position})
		if err != nil || next.Link == nil || next.NextStartPos == nil {
			return err
		}
		position = *next.NextStartPos
		action, err := f.engine.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: *next.Link})
		if err != nil || action.Action == nil {
			continue // a link to another page
		}
		target, targetErr := f.engine.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: f.document, Action: *action.Action})
		place, placeErr := f.engine.FPDFLink_GetAnnotRect(&requests.FPDFLink_GetAnnotRect{Link: *next.Link})
		if targetErr == nil && placeErr == nil && target.URIPath != nil && place.Rect != nil {
			p.links = append(p.links, link{p.upright(place.Rect.Left, place.Rect.Top, place.Rect.Right, place.Rect.Bottom), *target.URIPath})
		}
	}
}

// label returns the words that lie under a link, taking the characters of a run to be equally wide.
func (p *page) label(l link) string {
	var words []string
	for _, r := range p.runs {
		if r.across(l.box) <= 0 || r.down(l.box) < r.height()/2 {
			continue
		}
		offset := 0
		for word := range strings.SplitSeq(r.text, " ") {
			if x := r.left + r.width()*(float64(offset)+float64(len(word))/2)/float64(len(r.text)); l.left <= x && x <= l.right {
				words = append(words, word)
			}
			offset += len(word) + 1
		}
	}
	return strings.Join(words, " ")
}

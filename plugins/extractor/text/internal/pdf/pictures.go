package pdf

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
)

// picture is an image on a page. Two with the same value are taken to be the same image in the same place.
type picture struct {
	// box is empty for an image inside a form, whose place is not known.
	box
	width, height, bytes int
}

// isScan reports whether most of what the page shows is missing from its text layer, if it has one.
func (p *page) isScan() bool {
	const stampLength = 200 // a scanner or a registry may add a line of real text
	covered := 0.0
	for _, shown := range p.pictures {
		covered += shown.box.width() * shown.box.height()
	}
	mostlyPicture := covered > 0.4*p.bounds.width()*p.bounds.height() || len(p.pictures) > 0 && p.characters < stampLength/10
	return p.drawn && len(p.runs) == 0 || mostlyPicture && p.characters < stampLength && !p.isCover() || p.isGarbled()
}

func (p *page) isGarbled() bool { return 3*p.unmapped > p.characters }

// isCover recognises a title over a picture.
func (p *page) isCover() bool {
	const largeType = 18
	return p.number == 1 && slices.ContainsFunc(p.runs, func(r *run) bool { return r.size > largeType && isTitleLike(r) })
}

// eachImage calls visit for the images of a page, also those inside forms.
func (f file) eachImage(p *page, handle requests.Page, visit func(references.FPDF_PAGEOBJECT, picture) error) error {
	const maxFormDepth = 4
	var inspect func(object references.FPDF_PAGEOBJECT, depth int) error
	inspect = func(object references.FPDF_PAGEOBJECT, depth int) error {
		kind, err := f.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
		if err != nil {
			return err
		}
		if kind.Type == enums.FPDF_PAGEOBJ_IMAGE {
			return visit(object, f.describeImage(p, object, depth == 0))
		}
		if kind.Type != enums.FPDF_PAGEOBJ_FORM || depth >= maxFormDepth {
			return nil
		}
		count, err := f.engine.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
		for i := 0; err == nil && i < count.Count; i++ {
			if inner, innerErr := f.engine.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}); innerErr == nil {
				err = inspect(inner.PageObject, depth+1)
			}
		}
		return err
	}
	count, err := f.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: handle})
	for i := 0; err == nil && i < count.Count; i++ {
		if object, objectErr := f.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: handle, Index: i}); objectErr == nil {
			err = inspect(object.PageObject, 0)
		}
	}
	// A few objects may be a background or a rule; a page of text drawn as outlines has many.
	p.drawn = p.drawn || err == nil && count.Count > 20
	return err
}

func (f file) describeImage(p *page, object references.FPDF_PAGEOBJECT, placed bool) picture {
	var described picture
	if size, err := f.engine.FPDFImageObj_GetImagePixelSize(&requests.FPDFImageObj_GetImagePixelSize{ImageObject: object}); err == nil {
		described.width, described.height = int(size.Width), int(size.Height)
	}
	if place, err := f.engine.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}); err == nil && placed {
		described.box = p.upright(place.Left, place.Top, place.Right, place.Bottom)
	}
	if data, err := f.engine.FPDFImageObj_GetImageDataRaw(&requests.FPDFImageObj_GetImageDataRaw{ImageObject: object}); err == nil {
		described.bytes = len(data.Data)
	}
	return described
}

func (f file) findPictures(p *page, handle requests.Page) error {
	return f.eachImage(p, handle, func(_ references.FPDF_PAGEOBJECT, found picture) error {
		p.pictures, p.drawn = append(p.pictures, found), true
		return nil
	})
}

// isWorthReading leaves out icons, and backgrounds with real text on top.
func (p *page) isWorthReading(shown picture) bool {
	const minWidth = 100 // points
	return ocr.IsLargeEnough(shown.width, shown.height) && shown.width*shown.height <= ocr.MaxPixels &&
		(shown.box == box{} || shown.box.width() >= minWidth) &&
		!slices.ContainsFunc(p.runs, func(r *run) bool { return r.across(shown.box) > r.width()/2 && r.down(shown.box) > 0.9*r.height() })
}

// scanPictures reads a letterhead, which may hold the marking, only on its first page.
func (f file) scanPictures(p *page, seen map[picture]bool, batch *ocr.Batch) error {
	wanted := func(shown picture) bool { return !seen[shown] && p.isWorthReading(shown) }
	if !slices.ContainsFunc(p.pictures, wanted) {
		return nil
	}
	return f.withPage(p.number, func(handle requests.Page) error {
		return f.eachImage(p, handle, func(object references.FPDF_PAGEOBJECT, shown picture) error {
			if !wanted(shown) {
				return nil
			}
			seen[shown] = true
			decoded, err := f.engine.FPDFImageObj_GetBitmap(&requests.FPDFImageObj_GetBitmap{ImageObject: object})
			if err != nil {
				return nil //nolint:nilerr // a picture that no viewer can show hides nothing
			}
			gray, err := f.takeBitmap(decoded.Bitmap)
			if err == nil {
				batch.ReadPicture(gray, p.number)
			}
			return err
		})
	})
}

// takeBitmap copies a bitmap out of the engine and frees it.
func (f file) takeBitmap(bitmap references.FPDF_BITMAP) (*image.Gray, error) {
	width, widthErr := f.engine.FPDFBitmap_GetWidth(&requests.FPDFBitmap_GetWidth{Bitmap: bitmap})
	stride, strideErr := f.engine.FPDFBitmap_GetStride(&requests.FPDFBitmap_GetStride{Bitmap: bitmap})
	format, formatErr := f.engine.FPDFBitmap_GetFormat(&requests.FPDFBitmap_GetFormat{Bitmap: bitmap})
	pixels, pixelsErr := f.engine.FPDFBitmap_GetBuffer(&requests.FPDFBitmap_GetBuffer{Bitmap: bitmap})
	if err := cmp.Or(widthErr, strideErr, formatErr, pixelsErr); err != nil {
		return nil, err
	}
	step := 4
	switch format.Format {
	case enums.FPDF_BITMAP_FORMAT_GRAY:
		step = 1
	case enums.FPDF_BITMAP_FORMAT_BGR:
		step = 3
	}
	gray := image.NewGray(image.Rect(0, 0, width.Width, len(pixels.Buffer)/max(stride.Stride, 1)))
	for y := range gray.Rect.Dy() {
		row := pixels.Buffer[y*stride.Stride:]
		for x := range width.Width {
			if pixel := row[x*step:]; step == 1 {
				gray.Pix[y*gray.Stride+x] = pixel[0]
			} else {
				gray.Pix[y*gray.Stride+x] = ocr.Luminance(pixel[2], pixel[1], pixel[0])
			}
		}
	}
	_, err := f.engine.FPDFBitmap_Destroy(&requests.FPDFBitmap_Destroy{Bitmap: bitmap})
	return gray, err
}

// scanPage renders a whole page, at the resolution of its scan within what Tesseract reads well.
func (f file) scanPage(p *page, batch *ocr.Batch) error {
	const pointsPerInch, minDPI, maxDPI, maxSide = 72, 200, 300, 30_000
	dpi := float64(minDPI)
	for _, shown := range p.pictures {
		if shown.box.width() > p.bounds.width()/2 {
			dpi = min(max(dpi, float64(shown.width)/shown.box.width()*pointsPerInch), maxDPI)
		}
	}
	width, height := max(p.bounds.width(), 1)/pointsPerInch, max(p.bounds.height(), 1)/pointsPerInch
	dpi = min(dpi, math.Sqrt(ocr.MaxPixels/(width*height)), maxSide/max(width, height))
	return f.withPage(p.number, func(handle requests.Page) error {
		rendered, err := f.engine.RenderPageInDPI(&requests.RenderPageInDPI{Page: handle, DPI: max(int(dpi), 1)})
		if err != nil {
			return err
		}
		defer rendered.Cleanup()
		batch.Read(rendered.Result.RenderedImage, p.number)
		return nil
	})
}

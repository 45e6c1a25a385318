package ocr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/gif"  // registers the format
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format

	_ "golang.org/x/image/bmp" // registers the format
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff" // registers the format
	_ "golang.org/x/image/webp" // registers the format
)

// MaxPixels is above an A3 page at 400 dpi.
const MaxPixels = 50_000_000

// IsLargeEnough tells a picture that could hold a line of text from an icon or a rule.
func IsLargeEnough(width, height int) bool { return width >= 200 && height >= 20 }

// Decode reads an image file, unless its header claims too many pixels.
func Decode(content []byte) (image.Image, error) {
	header, _, err := image.DecodeConfig(bytes.NewReader(content))
	if err == nil && int64(header.Width)*int64(header.Height) > MaxPixels {
		return nil, fmt.Errorf("it has more than the limit of %d million pixels", MaxPixels/1_000_000)
	}
	var picture image.Image
	if err == nil {
		picture, _, err = image.Decode(bytes.NewReader(content))
	}
	if err != nil {
		return nil, fmt.Errorf("the image is damaged or cut short: %w", err)
	}
	return picture, nil
}

// ReadTIFF queues a TIFF file as it is, since Tesseract reads all its pages and Go's decoder only the first.
func (b *Batch) ReadTIFF(content []byte) { b.start(content, 0) }

// toGray lays the picture on white, as a viewer would.
func toGray(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	gray := image.NewGray(image.Rect(0, 0, bounds.Dx(), bounds.Dy()))
	switch picture := picture.(type) {
	case *image.Gray:
		for y := range bounds.Dy() {
			copy(gray.Pix[y*gray.Stride:][:bounds.Dx()], picture.Pix[y*picture.Stride:])
		}
	default:
		flat := image.NewRGBA(gray.Rect)
		draw.Draw(flat, flat.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
		draw.Draw(flat, flat.Rect, picture, bounds.Min, draw.Over)
		for i := range gray.Pix {
			gray.Pix[i] = Luminance(flat.Pix[4*i], flat.Pix[4*i+1], flat.Pix[4*i+2])
		}
	}
	return gray
}

// Luminance returns the grey of a colour.
func Luminance(red, green, blue uint8) uint8 {
	return uint8((77*uint32(red) + 150*uint32(green) + 29*uint32(blue)) >> 8)
}

// hasFlatBackground tells a screenshot or diagram, which is sharp marks on even ground, from a photograph or a gradient.
func hasFlatBackground(gray *image.Gray) bool {
	even, sharp := 0, 0
	for i := 2; i < len(gray.Pix); i++ {
		switch step := int(gray.Pix[i]) - int(gray.Pix[i-2]); {
		case -2 <= step && step <= 2:
			even++
		case step < -60 || step > 60:
			sharp++
		}
	}
	return 2*even > len(gray.Pix) && 400*sharp > len(gray.Pix)
}

// prepare returns a PGM file with dark text on light, enlarged if it is at screen resolution, which is how Tesseract reads best.
func prepare(gray *image.Gray) []byte {
	const screenWidth = 1200
	sum := 0
	for _, value := range gray.Pix {
		sum += int(value)
	}
	if sum < 110*len(gray.Pix) {
		for i := range gray.Pix {
			gray.Pix[i] ^= 0xFF
		}
	}
	if size := gray.Rect.Size(); max(size.X, size.Y) < screenWidth {
		// The scaler is fast only into RGBA.
		enlarged := image.NewRGBA(image.Rectangle{Max: size.Mul(2)})
		draw.ApproxBiLinear.Scale(enlarged, enlarged.Rect, gray, gray.Rect, draw.Src, nil)
		gray = image.NewGray(enlarged.Rect)
		for i := range gray.Pix {
			gray.Pix[i] = enlarged.Pix[4*i]
		}
	}
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", gray.Rect.Dx(), gray.Rect.Dy()), gray.Pix...)
}

// ReadEmbedded queues an image file inside a report, if pictures are read. One that cannot be shown is passed over.
func (b *Batch) ReadEmbedded(content []byte) {
	if !b.engine.ReadsPictures() {
		return
	}
	if picture, err := Decode(content); err == nil {
		b.ReadPicture(picture, 0)
	}
}

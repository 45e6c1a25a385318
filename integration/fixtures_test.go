package integration

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/png"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// zipped returns an archive of these files, given as name and content in turn.
func zipped(files ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		must(must(archive.Create(files[i])).Write([]byte(files[i+1])))
	}
	_ = archive.Close()
	return packed.String()
}

// relationships returns a .rels part from id, kind and target in turn.
func relationships(entries ...string) string {
	part := "<Relationships>"
	for i := 0; i < len(entries); i += 3 {
		part += fmt.Sprintf(`<Relationship Id="%s" Type="urn:x/%s" Target="%s"`, entries[i], entries[i+1], entries[i+2])
		if strings.Contains(entries[i+2], "://") {
			part += ` TargetMode="External"`
		}
		part += "/>"
	}
	return part + "</Relationships>"
}

// pictureOf draws lines of text, as in a screenshot.
func pictureOf(lines ...string) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, 1300, 60+60*len(lines)))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	face := must(opentype.NewFace(must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 36, DPI: 72}))
	for i, line := range lines {
		(&font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(30, 70+60*i)}).DrawString(line)
	}
	return picture
}

func pngOf(lines ...string) string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, pictureOf(lines...))
	return encoded.String()
}

// pdfPage is a page of 600 by 800 points, set in 10 point Courier, whose characters are 6 points wide.
type pdfPage struct {
	content, extra string
	picture        *image.Gray
}

// at sets lines one under the other, with y counted from the top.
func at(x, y int, lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		escaped := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(line)
		fmt.Fprintf(&content, "BT /F 10 Tf %d %d Td (%s) Tj ET\n", x, 800-y-12*i, escaped)
	}
	return content.String()
}

func pdfOf(trailer string, pages ...pdfPage) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[1/fi]>>>>"}
	add := func(object string) string {
		objects = append(objects, object)
		return fmt.Sprintf("%d 0 R ", len(objects))
	}
	stream := func(entries, data string) string {
		var packed bytes.Buffer
		writer := zlib.NewWriter(&packed)
		must(writer.Write([]byte(data)))
		_ = writer.Close()
		return add(fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), &packed))
	}
	kids := ""
	for _, page := range pages {
		resources := "/Font<</F 3 0 R>>"
		if page.picture != nil {
			size := page.picture.Rect.Size()
			entries := fmt.Sprintf("/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8", size.X, size.Y)
			resources += "/XObject<</P " + stream(entries, string(page.picture.Pix)) + ">>"
			page.content += fmt.Sprintf("q %d 0 0 %d 40 200 cm /P Do Q", size.X*2/5, size.Y*2/5)
		}
		kids += add("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<<" + resources + ">>/Contents " + stream("", page.content) + page.extra + ">>")
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	file, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + table + fmt.Sprintf("trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, trailer, len(file))
}

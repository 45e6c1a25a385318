// Package office reads Word documents, spreadsheets and their plain relatives, CSV and TSV.
package office

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/container"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/plugins/internal/dates"
)

// parts is an Office Open XML package.
type parts struct {
	files []*zip.File
	named map[string]*zip.File
}

func openParts(content []byte) (parts, error) {
	archive, err := container.OpenZip(content)
	if err != nil {
		return parts{}, err
	}
	p := parts{archive.File, map[string]*zip.File{}}
	for _, file := range archive.File {
		p.named[strings.ToLower(file.Name)] = file
	}
	return p, nil
}

// tokens calls visit with each token of a part. A part that is missing has none.
func (p parts) tokens(name string, visit func(xml.Token)) error {
	file := p.named[strings.ToLower(name)]
	if file == nil {
		return nil
	}
	reader, err := file.Open()
	if err == nil {
		defer reader.Close()
	}
	for decoder := xml.NewDecoder(reader); err == nil; {
		var token xml.Token
		if token, err = decoder.RawToken(); err == nil {
			visit(token)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("it is damaged (%s: %w)", name, err)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

type relationship struct {
	// kind is the last word of its type, such as "header".
	kind string
	// target is a URL, or the name of a part.
	target string
}

// relationships returns those of a part by id, and their ids in order. The package's own belong to the part "".
func (p parts) relationships(part string) (map[string]relationship, []string, error) {
	related := map[string]relationship{}
	var ids []string
	folder, name := path.Split(part)
	err := p.tokens(folder+"_rels/"+name+".rels", func(token xml.Token) {
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "Relationship" {
			target := attribute(element, "Target")
			if absolute, ok := strings.CutPrefix(target, "/"); ok {
				target = absolute
			} else if attribute(element, "TargetMode") != "External" {
				target = path.Join(folder, target)
			}
			ids = append(ids, attribute(element, "Id"))
			related[attribute(element, "Id")] = relationship{path.Base(attribute(element, "Type")), target}
		}
	})
	return related, ids, err
}

// Read reads a Word document or a workbook. It reports false for any other zip archive.
func Read(ctx context.Context, d *draft.Draft, content []byte, reader *ocr.Engine) (bool, error) {
	p, err := openParts(content)
	if err != nil {
		return true, err
	}
	related, _, err := p.relationships("")
	main := ""
	for _, r := range related {
		if r.kind == "officeDocument" {
			main = r.target
		}
	}
	switch {
	case err != nil:
	case main == "" && (p.named["mimetype"] == nil || p.named["content.xml"] == nil): // nor OpenDocument
		return false, nil
	case p.named[strings.ToLower(main)] != nil && strings.HasPrefix(main, "word/"):
		err = p.readWord(d, main)
	case p.named[strings.ToLower(main)] != nil && strings.HasPrefix(main, "xl/") && strings.HasSuffix(main, ".xml"):
		err = p.readWorkbook(d, main)
	default:
		err = errors.New("it is a kind of package that assay does not read: save it as PDF, DOCX or XLSX")
	}
	if err == nil {
		err = p.readProperties(d)
	}
	if err == nil {
		err = p.readPictures(ctx, d, reader)
	}
	return true, err
}

// readProperties takes the title and date, and a marking from any property, where labelling tools put it.
func (p parts) readProperties(d *draft.Draft) error {
	var element, property string
	visit := func(token xml.Token) {
		switch token := token.(type) {
		case xml.StartElement:
			if element = token.Name.Local; element == "property" {
				property = attribute(token, "name")
			}
		case xml.CharData:
			text := string(bytes.TrimSpace(token))
			d.TLP = max(d.TLP, prose.Label(text), prose.Label(property+": "+text))
			if element == "title" && d.Title == "" && text != "Word Document" {
				d.Title = text
			}
			if date, isDate := dates.Parse(text); isDate && element == "created" {
				d.Created = date
			}
		}
	}
	return errors.Join(p.tokens("docProps/core.xml", visit), p.tokens("docProps/custom.xml", visit))
}

func (p parts) readPictures(ctx context.Context, d *draft.Draft, reader *ocr.Engine) error {
	batch := reader.NewBatch(ctx)
	onlyPictures := d.IsEmpty()
	for _, file := range p.files {
		if !strings.Contains(file.Name, "media/") || !reader.ReadsPictures() && !onlyPictures {
			continue
		}
		if err := reader.Unavailable(); err != nil {
			return fmt.Errorf("it holds only pictures, and %w", err)
		}
		if content, err := container.ReadMember(file); err == nil && !onlyPictures {
			batch.ReadEmbedded(content)
		} else if picture, err := ocr.Decode(content); err == nil {
			batch.Read(picture, 0)
		}
	}
	return batch.AddTo(d)
}

package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

// MarshalBinary encodes the document as the protocol's Document message.
func (d *Document) MarshalBinary() ([]byte, error) {
	var c codec
	message := c.documentToWire(d)
	if c.err != nil {
		return nil, c.err
	}
	return message.MarshalVT()
}

// UnmarshalBinary decodes what MarshalBinary wrote.
func (d *Document) UnmarshalBinary(data []byte) error {
	var message pb.Document
	if err := proto.Unmarshal(data, &message); err != nil {
		return err
	}
	var c codec
	*d = *c.documentFromWire(&message)
	return c.err
}

// codec converts between Go values and messages. It keeps the first error, so that conversions nest.
type codec struct {
	err error
}

func (c *codec) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// valid repairs a string, because one invalid byte in a message fails the whole call.
func valid(s string) string {
	if s == "" || utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

func (c *codec) timeToWire(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

func (c *codec) timeFromWire(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	if err := t.CheckValid(); err != nil {
		c.fail(errors.New("a date is outside the years 1 to 9999"))
	}
	return t.AsTime()
}

// tlpFromWire takes a marking that this version does not know as the strictest.
func tlpFromWire(tlp pb.Tlp) TLP {
	return TLP(min(uint32(tlp), uint32(TLPRed)))
}

// newDocumentToWire is for a document that a plugin made. The text is checked only then, not at each later hop.
func (c *codec) newDocumentToWire(d *Document) *pb.Document {
	m := c.documentToWire(d)
	if m != nil {
		m.Text = valid(m.Text)
	}
	return m
}

func (c *codec) documentToWire(d *Document) *pb.Document {
	if d == nil {
		return nil
	}
	return &pb.Document{
		Id: valid(d.ID), Revision: valid(d.Revision), Parent: valid(d.Parent), Source: valid(d.Source),
		Location: valid(d.Location), Origin: d.Origin,
		Kind: valid(d.Kind), Title: valid(d.Title), Url: valid(d.URL), Language: valid(d.Language),
		Published: c.timeToWire(d.Published), Tlp: pb.Tlp(d.TLP), Meta: d.Meta,
		Vulnerability: vulnerabilityToWire(d.Vulnerability),
		MediaType:     valid(d.MediaType), FileName: valid(d.FileName), Content: d.Content,
		Text: d.Text, Layout: layoutToWire(d.Blocks, d.Sentences),
		Findings: c.findingsToWire(d.Findings), Scores: mapSlice(d.Scores, c.scoreToWire),
		Steps: mapSlice(d.Steps, func(s StepRun) *pb.StepRun {
			return &pb.StepRun{Name: s.Name, Plugin: s.Plugin, Version: s.Version, Model: s.Model, Error: valid(s.Error)}
		}),
		FirstSeen: c.timeToWire(d.FirstSeen), Enriched: c.timeToWire(d.Enriched),
		History: mapSlice(d.History, c.documentToWire),
	}
}

func (c *codec) documentFromWire(m *pb.Document) *Document {
	if m == nil {
		return nil
	}
	if len(m.Meta) > 0 && !json.Valid(m.Meta) {
		c.fail(errors.New("meta is not JSON"))
	}
	blocks, sentences := c.layoutFromWire(m.Layout)
	return &Document{
		ID: m.Id, Revision: m.Revision, Parent: m.Parent, Source: m.Source, Location: m.Location, Origin: m.Origin,
		Kind: m.Kind, Title: m.Title, URL: m.Url, Language: m.Language,
		Published: c.timeFromWire(m.Published), TLP: tlpFromWire(m.Tlp), Meta: m.Meta,
		Vulnerability: vulnerabilityFromWire(m.Vulnerability),
		MediaType:     m.MediaType, FileName: m.FileName, Content: slices.Clip(m.Content),
		Text: m.Text, Blocks: blocks, Sentences: sentences,
		Findings: c.findingsFromWire(m.Findings), Scores: mapSlice(m.Scores, c.scoreFromWire),
		Steps: mapSlice(m.Steps, func(s *pb.StepRun) StepRun {
			return StepRun{Name: s.Name, Plugin: s.Plugin, Version: s.Version, Model: s.Model, Error: s.Error}
		}),
		FirstSeen: c.timeFromWire(m.FirstSeen), Enriched: c.timeFromWire(m.Enriched),
		History: mapSlice(m.History, c.documentFromWire),
	}
}

func layoutToWire(blocks []Block, sentences []Span) *pb.Layout {
	if len(blocks) == 0 && len(sentences) == 0 {
		return nil
	}
	m := &pb.Layout{
		BlockKinds:  make([]pb.BlockKind, len(blocks)),
		BlockStarts: make([]uint32, len(blocks)),
		BlockEnds:   make([]uint32, len(blocks)),
		Sentences:   make([]uint32, 0, 2*len(sentences)),
	}
	for i, b := range blocks {
		m.BlockKinds[i], m.BlockStarts[i], m.BlockEnds[i] = pb.BlockKind(b.Kind), uint32(b.Start), uint32(b.End)
		if b != (Block{Span: b.Span, Kind: b.Kind}) {
			m.BlockDetails = append(m.BlockDetails, &pb.BlockDetail{
				Block: uint32(i), Level: uint32(b.Level), Row: uint32(b.Row), Page: uint32(b.Page), Label: valid(b.Label), Ocr: b.OCR,
			})
		}
	}
	for _, s := range sentences {
		m.Sentences = append(m.Sentences, uint32(s.Start), uint32(s.End))
	}
	return m
}

func (c *codec) layoutFromWire(m *pb.Layout) ([]Block, []Span) {
	if m == nil {
		return nil, nil
	}
	if len(m.BlockStarts) != len(m.BlockKinds) || len(m.BlockEnds) != len(m.BlockKinds) || len(m.Sentences)%2 != 0 {
		c.fail(errors.New("the layout's columns differ in length"))
		return nil, nil
	}
	blocks := make([]Block, len(m.BlockKinds))
	for i, kind := range m.BlockKinds {
		blocks[i] = Block{Kind: BlockKind(kind), Span: Span{int(m.BlockStarts[i]), int(m.BlockEnds[i])}}
	}
	for _, detail := range m.BlockDetails {
		if int(detail.Block) >= len(blocks) {
			c.fail(fmt.Errorf("the layout describes block %d of %d", detail.Block, len(blocks)))
			return nil, nil
		}
		b := &blocks[detail.Block]
		b.Level, b.Row, b.Page, b.Label, b.OCR = int(detail.Level), int(detail.Row), int(detail.Page), detail.Label, detail.Ocr
	}
	sentences := make([]Span, len(m.Sentences)/2)
	for i := range sentences {
		sentences[i] = Span{int(m.Sentences[2*i]), int(m.Sentences[2*i+1])}
	}
	return blocks, sentences
}

func vulnerabilityToWire(v *Vulnerability) *pb.Vulnerability {
	if v == nil {
		return nil
	}
	return &pb.Vulnerability{
		Id: valid(v.ID), Assigner: valid(v.Assigner), Cwes: mapSlice(v.CWEs, valid),
		Cvss:     mapSlice(v.CVSS, func(c CVSS) *pb.Cvss { return &pb.Cvss{Vector: valid(c.Vector), Score: c.Score} }),
		Products: mapSlice(v.Products, func(p Product) *pb.Product { return &pb.Product{Vendor: valid(p.Vendor), Name: valid(p.Name)} }),
		References: mapSlice(v.References, func(r Reference) *pb.Reference {
			return &pb.Reference{Url: valid(r.URL), Tags: mapSlice(r.Tags, valid)}
		}),
	}
}

func vulnerabilityFromWire(m *pb.Vulnerability) *Vulnerability {
	if m == nil {
		return nil
	}
	return &Vulnerability{
		ID: m.Id, Assigner: m.Assigner, CWEs: m.Cwes,
		CVSS:       mapSlice(m.Cvss, func(c *pb.Cvss) CVSS { return CVSS{c.Vector, c.Score} }),
		Products:   mapSlice(m.Products, func(p *pb.Product) Product { return Product{p.Vendor, p.Name} }),
		References: mapSlice(m.References, func(r *pb.Reference) Reference { return Reference{r.Url, r.Tags} }),
	}
}

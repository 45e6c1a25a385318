package pipeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"unsafe"

	"github.com/assay-cti/assay/agent/config"
	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// Limits on what one document from a source may unpack to, at all levels together.
const (
	maxDepth         = 4
	maxChildren      = 10_000
	maxUnpackedBytes = 512 << 20
)

// record is a document under way.
type record struct {
	*sdk.Document
	// unread is set when there is nothing to write: the document could not be read.
	unread bool
	// failures each name the document.
	failures []error
	// missed is the steps that failed or were skipped for that reason.
	missed   []*step
	children []*record
	root     *record
	depth    int
	// findings maps a type and value to its place in Findings.
	findings map[findingKey]int

	// These are kept for a root only.
	givenKind                       string
	sighting                        store.Sighting
	descendants, descendantsInBytes int
}

type findingKey struct{ findingType, value string }

func unreadable(err error) *record {
	return &record{Document: &sdk.Document{}, unread: true, failures: []error{err}}
}

func newRoot(document *sdk.Document, source *config.Block) *record {
	document.Source, document.Parent = source.Name, ""
	document.TLP = max(document.TLP, source.TLP)
	document.Kind = cmp.Or(document.Kind, source.DocumentKind)
	r := newRecord(document)
	r.root, r.givenKind = r, document.Kind
	return r
}

func newRecord(document *sdk.Document) *record {
	document.Findings, document.Scores, document.Steps, document.History = nil, nil, nil, nil
	document.Blocks, document.Sentences = nil, nil
	content := contentHash(document)
	if address, err := url.Parse(document.URL); err == nil && address.User != nil {
		address.User = nil // a password must reach no output
		document.URL = address.String()
	}
	document.ID = cmp.Or(document.ID, document.URL, "sha256-"+content)
	document.Revision = revision(document, content)
	r := &record{Document: document}
	switch {
	case len(document.Content) > sdk.MaxContentBytes:
		r.refuse(fmt.Errorf("it is larger than the limit of %d MiB", sdk.MaxContentBytes>>20))
	case len(document.Text) > sdk.MaxTextBytes:
		r.refuse(errTooMuchText)
	case document.Kind != "" && !slices.Contains(sdk.DocumentKinds, document.Kind):
		r.refuse(fmt.Errorf("there is no kind %.40q: %s", document.Kind, suggest.Hint(document.Kind, sdk.DocumentKinds)))
	}
	return r
}

var errTooMuchText = fmt.Errorf("its text is longer than the limit of %d MiB", sdk.MaxTextBytes>>20)

func contentHash(document *sdk.Document) string {
	hash := sha256.New()
	hash.Write(document.Content)
	hash.Write(unsafe.Slice(unsafe.StringData(document.Text), len(document.Text))) // a conversion would copy the text
	hash.Write([]byte(document.Title))
	return hex.EncodeToString(hash.Sum(nil))
}

// revision covers all that the source said of the document, except where it lay.
func revision(d *sdk.Document, contentHash string) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %q %q %q %q %q %d %d %q %v",
		contentHash, d.Kind, d.Title, d.URL, d.Language, d.MediaType, d.Published.Unix(), d.TLP, d.Meta, d.Vulnerability))
	return hex.EncodeToString(hash[:16])
}

func (r *record) fail(err error) {
	r.failures = append(r.failures, fmt.Errorf("%s: %w", r.Name(), err))
}

func (r *record) refuse(err error) {
	r.fail(err)
	r.unread, r.children = true, nil
}

// adopt makes records of the documents that a step found inside this one.
func (r *record) adopt(children []sdk.Item) error {
	if len(children) > 0 && r.depth >= maxDepth {
		return fmt.Errorf("it is nested deeper than the limit of %d archives or messages", maxDepth)
	}
	namesakes := map[string]int{}
	for _, item := range children {
		if r.root.descendants++; item.Document != nil {
			r.root.descendantsInBytes += item.Document.Size()
		}
		if r.root.descendants > maxChildren || r.root.descendantsInBytes > maxUnpackedBytes {
			r.root.refuse(fmt.Errorf("it unpacks to more than the limit of %d documents or %d MiB", maxChildren, maxUnpackedBytes>>20))
			return nil
		}
		if item.Err != nil {
			r.children = append(r.children, unreadable(fmt.Errorf("%s!%w", r.Name(), item.Err)))
		} else if item.Document != nil {
			name := cmp.Or(item.Document.ID, "unnamed")
			if namesakes[name]++; namesakes[name] > 1 {
				name += "#" + strconv.Itoa(namesakes[name])
			}
			r.children = append(r.children, r.newChild(name, item.Document))
		}
	}
	return nil
}

func (r *record) newChild(name string, child *sdk.Document) *record {
	child.ID, child.Location = r.ID+"!"+name, r.Name()+"!"+name
	child.Parent, child.Source, child.Origin = r.ID, r.Source, r.Origin
	child.TLP, child.FirstSeen, child.Enriched = max(child.TLP, r.TLP), r.FirstSeen, r.Enriched
	child.Kind = cmp.Or(child.Kind, r.root.givenKind)
	if child.Meta == nil {
		child.Meta = r.Meta
	}
	adopted := newRecord(child)
	adopted.root, adopted.depth = r.root, r.depth+1
	return adopted
}

// isGivenUp reports whether the document, or the one that it all came in, has been refused.
func (r *record) isGivenUp() bool { return r.unread || r.root.unread }

// isContainer reports whether the document only holds others.
func (r *record) isContainer() bool { return len(r.children) > 0 && r.Text == "" }

// family returns the record and all below it, each before its children.
func (r *record) family() []*record {
	family := []*record{r}
	for _, child := range r.children {
		family = append(family, child.family()...)
	}
	return family
}

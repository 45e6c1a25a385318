package sdk

import "time"

// A batch closes at the first of these bounds. One document may be larger than batchBytes.
const (
	batchCount = 128
	batchBytes = 384 << 10
	batchDelay = 20 * time.Millisecond
)

// Size is roughly the bytes that the document's bulky parts take.
func (d *Document) Size() int {
	return len(d.Content) + len(d.Text) + len(d.Title) + len(d.Meta)
}

// BatchFull reports whether a batch of this many documents and bytes should take no more.
func BatchFull(count, bytes int) bool {
	return count >= batchCount || bytes >= batchBytes
}

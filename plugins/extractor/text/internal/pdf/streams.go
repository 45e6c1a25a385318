package pdf

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
)

// maxStreamBytes is for all of a file's packed streams together, other than images.
const maxStreamBytes = 512 << 20

var (
	errBomb          = fmt.Errorf("it unpacks to more than the limit of %d MiB", maxStreamBytes>>20)
	errDamagedStream = errors.New("some of the PDF is damaged, and what it held there is lost")
)

// checkStreams unpacks the page contents. The engine takes a damaged one for a blank, and says nothing.
func checkStreams(content []byte) error {
	if bytes.Contains(content, []byte("/Encrypt")) {
		return nil
	}
	var damage error
	for left := int64(maxStreamBytes); ; {
		before, after, found := bytes.Cut(content, []byte("endstream"))
		if !found {
			return damage
		}
		content = after
		entries, data, _ := bytes.Cut(before, []byte("stream"))
		entries = entries[max(bytes.LastIndex(entries, []byte(" obj")), 0):]
		onlyFlate := bytes.Count(entries, []byte("Decode"))-bytes.Count(entries, []byte("DecodeParms")) == 1 && bytes.Contains(entries, []byte("/FlateDecode"))
		if data = bytes.TrimLeft(data, "\r\n"); !onlyFlate || len(data) == 0 || bytes.Contains(entries, []byte("/Image")) || bytes.Contains(entries, []byte("/Length1")) {
			continue
		}
		reader, err := zlib.NewReader(bytes.NewReader(data))
		if err == nil {
			var size int64
			size, err = io.Copy(io.Discard, io.LimitReader(reader, left))
			if left -= size; left == 0 {
				return errBomb
			}
		}
		// Some writers leave out the end of a stream, which loses nothing.
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			damage = errDamagedStream
		}
	}
}

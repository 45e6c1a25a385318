package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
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
		count := func(name string) int { return bytes.Count(entries, []byte(name)) }
		otherFilters := count("Decode") - count("DecodeParms") - count("/FlateDecode") - count("/ASCII85Decode")
		if data = bytes.TrimLeft(data, "\r\n"); count("/FlateDecode") != 1 || otherFilters > 0 || len(data) == 0 || count("/Image")+count("/Length1") > 0 {
			continue
		}
		var packed io.Reader = bytes.NewReader(data)
		if count("/ASCII85Decode") > 0 {
			digits, _, _ := bytes.Cut(data, []byte("~>"))
			packed = ascii85.NewDecoder(bytes.NewReader(digits))
		}
		reader, err := zlib.NewReader(packed)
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

package file

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-cti/assay/sdk"
)

const bufferBytes = 64 << 10

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", sdk.MaxContentBytes>>20)

// sender passes on the document or the failure at a line, or for the whole input at line 0.
type sender func(line int, document *sdk.Document, err error) error

// split sends an input as one document, or as one for each line if it is JSON Lines.
func split(raw io.Reader, in input, afterLine int, send sender) error {
	reader := bufio.NewReaderSize(raw, bufferBytes)
	if magic, _ := reader.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return send(0, nil, describeDamage(err))
		}
		reader = bufio.NewReaderSize(unzipped, bufferBytes)
		if strings.EqualFold(filepath.Ext(in.fileName), ".gz") {
			in.fileName = in.fileName[:len(in.fileName)-len(".gz")]
		}
	}
	if extension := strings.ToLower(filepath.Ext(in.fileName)); holdsRecordLines(reader, extension == ".jsonl" || extension == ".ndjson") {
		return splitLines(bufio.NewReaderSize(decoded(reader), bufferBytes), afterLine, send)
	}
	if in.size > sdk.MaxContentBytes {
		return send(0, nil, errTooLarge)
	}
	content := bytes.NewBuffer(make([]byte, 0, in.size+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(reader, sdk.MaxContentBytes+1))
	switch {
	case err != nil:
		return send(0, nil, describeDamage(err))
	case content.Len() > sdk.MaxContentBytes:
		return send(0, nil, errTooLarge)
	case content.Len() == 0:
		return send(0, nil, errEmpty)
	}
	if records := wholeFileRecords(content.Bytes()); len(records) > 0 {
		for n := afterLine; n < len(records); n++ {
			document, err := parseRecord(records[n])
			if err := send(n+1, document, err); err != nil {
				return err
			}
		}
		return send(0, nil, nil)
	}
	return send(0, &sdk.Document{ID: in.id, URL: in.url, FileName: in.fileName, MediaType: in.mediaType, Content: content.Bytes()}, nil)
}

var errEmpty = errors.New("it is empty")

// decoded reads UTF-8, or what a byte-order mark announces.
func decoded(reader io.Reader) io.Reader {
	return transform.NewReader(reader, unicode.BOMOverride(transform.Nop))
}

func describeDamage(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return err
}

func splitLines(reader *bufio.Reader, afterLine int, send sender) error {
	var line []byte
	empty := true
	for number := 1; ; number++ {
		var readErr error
		line, readErr = readLine(reader, line[:0])
		var err error
		switch content := bytes.Trim(line, "\uFEFF \t\r\n,"); { // joined files have a byte-order mark each
		case readErr != nil && !errors.Is(readErr, io.EOF):
			return send(0, nil, fmt.Errorf("line %d: %w", number, describeDamage(readErr)))
		case len(content) == 0:
		case number <= afterLine:
			empty = false
		case len(line) > sdk.MaxContentBytes:
			empty, err = false, send(number, nil, errTooLarge)
		default:
			document, parseErr := parseRecord(content)
			empty, err = false, send(number, document, parseErr)
		}
		switch {
		case err != nil:
			return err
		case readErr != nil && empty:
			return send(0, nil, errEmpty)
		case readErr != nil:
			return send(0, nil, nil)
		}
	}
}

// readLine appends the next line. Past the size limit it reads on to the line's end, but keeps no more.
func readLine(reader *bufio.Reader, line []byte) ([]byte, error) {
	for {
		if _, err := reader.Peek(1); err != nil {
			return line, err
		}
		piece, _ := reader.Peek(reader.Buffered())
		end := bytes.IndexByte(piece, '\n')
		if end >= 0 {
			piece = piece[:end+1]
		}
		if carriage := bytes.Index(piece, []byte("\r{")); carriage >= 0 { // a line end of the old Mac kind
			piece, end = piece[:carriage+1], carriage
		}
		if len(line) <= sdk.MaxContentBytes {
			line = append(line, piece...)
		}
		if _, _ = reader.Discard(len(piece)); end >= 0 {
			return line, nil
		}
	}
}

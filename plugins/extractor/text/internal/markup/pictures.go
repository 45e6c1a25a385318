package markup

import (
	"encoding/base64"
	"iter"
	"strings"
)

// InlinePictures yields the image files that HTML or Markdown shows from data: URLs. Those in style sheets are decoration.
func InlinePictures(source string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			before, after, found := strings.Cut(source, "data:image/")
			if !found {
				return
			}
			end := strings.IndexAny(after, `"')>`)
			if end < 0 {
				return
			}
			source, before = after[end:], strings.TrimRight(before, `"'`)
			if _, encoded, ok := strings.Cut(after[:end], ";base64,"); ok && (strings.HasSuffix(before, "src=") || strings.HasSuffix(before, "](")) {
				if content, err := base64.StdEncoding.DecodeString(encoded); err == nil && !yield(content) {
					return
				}
			}
		}
	}
}

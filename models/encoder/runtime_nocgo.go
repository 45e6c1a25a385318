//go:build !cgo

package encoder

import "errors"

func newSession([]byte, int) (session, error) {
	return nil, errors.New("this assay was built without cgo, which the deep profile needs: install a C compiler, then run `make build deep`")
}

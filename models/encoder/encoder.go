// Package encoder turns texts into vectors. A method is written once over [Encoder], which both profiles implement.
package encoder

import (
	"context"

	"github.com/assay-cti/assay/models/linear"
)

// Encoder is safe for use by many goroutines.
type Encoder interface {
	// Bits is the logarithm of the number of components that a vector can have.
	Bits() int
	// Encode calls use with each text's vector, of unit length, one call at a time and in any order.
	// The vector is valid only during the call.
	Encode(ctx context.Context, texts []string, use func(i int, vector []linear.Feature)) error
}

package sdk

import (
	"context"
	"io"
)

// Sink delivers records by itself, to a server for example.
type Sink interface {
	Plugin

	// Deliver returns one error for each record, in order: nil only once the record is safely there,
	// a [Retry] to get it again, and anything else to reject it for good. Calls come one at a time, in
	// input order. After a cancellation or a crash the same records come again, so delivering one
	// twice must have the effect of once.
	Deliver(ctx context.Context, records []*Document) []error
}

// Renderer is a sink that turns records into bytes, which the agent puts in a file, on standard
// output or in a reply.
type Renderer interface {
	Plugin

	// Open begins one output and writes its header, if any. Several outputs may be open at once, and
	// calls for different outputs run side by side. w stays valid until Finish returns; it is a buffer
	// whose writes never fail. ctx covers only this call. An output that is abandoned is
	// dropped without a call to Finish.
	Open(ctx context.Context, w io.Writer, output Output) (Rendering, error)
}

// Rendering is one output in progress. Its methods are called one at a time.
type Rendering interface {
	// Write adds a record. An error or a panic rejects that record and discards what the call wrote.
	Write(record *Document) error
	// Finish writes the end of the output.
	Finish() error
}

// Format describes what a [Renderer] writes.
type Format struct {
	MediaType string
	// Extension includes the dot.
	Extension string
	// Appendable says that a finished output can be continued, as JSON Lines can and a JSON object cannot.
	Appendable bool
}

// Output describes where a rendering goes.
type Output struct {
	// Continued says that the header, and perhaps records, were written by an earlier process: the
	// renderer was restarted, or an appendable file is being extended.
	Continued bool
	// Width is the terminal's width in columns, or 0 for a file or a pipe.
	Width int
	// Color allows ANSI colours.
	Color bool
}

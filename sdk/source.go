package sdk

import "context"

// Source brings documents in.
type Source interface {
	Plugin

	// Read emits documents until none is left, and returns nil. With Follow set it may wait for more
	// instead. It is called once in a process, and an error ends the source for the run.
	//
	// emit blocks while the agent is busy, may be called from several goroutines, and keeps what it is
	// given. When it fails or ctx is cancelled the agent is stopping: return promptly.
	Read(ctx context.Context, request ReadRequest, emit func(Item) error) error

	// Acknowledge says that everything up to and including the item that carried this cursor is stored
	// and settled by every sink. Calls come in order, one at a time, beside Read and after it returns.
	// Cursors may be skipped, and after a crash one may come from an earlier process. A cancelled
	// call is covered by the next.
	Acknowledge(ctx context.Context, cursor []byte) error
}

// ReadRequest says where a source starts and when it stops.
type ReadRequest struct {
	// Cursor is the place to go on from; it is empty the first time.
	Cursor []byte
	// Follow asks the source to keep watching for new documents.
	Follow bool
	// Restarted says that an earlier process of this run died, with whatever it had read past Cursor.
	Restarted bool
}

// Item is a document, the failure to read one, one that was skipped, or only a new cursor.
type Item struct {
	Document *Document
	// Err names the input and says what is wrong with it. The agent reports it and goes on.
	Err error
	// Skipped says, in words that many items can share, why this one is left out though nothing is wrong. The agent counts them.
	Skipped string
	// Cursor is the place just after this item. Nil leaves the cursor where it was.
	Cursor []byte
	// Progress is the share of the input read so far, or 0 when the total is unknown.
	Progress float64
}

package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/assay-cti/assay/sdk"
)

// Outcome is what became of one document from a source.
type Outcome struct {
	ID string
	// Revision is empty when the document should be tried again the next time it comes.
	Revision  string
	FirstSeen time.Time
	// Records holds the document's own and its children's. They replace those stored, unless there is none.
	Records []*sdk.Document
}

// Place says what a location in a source holds.
type Place struct {
	Location, ID, Revision string
}

// Cursor is a source's place.
type Cursor struct {
	// Scope identifies what the source was set to read. A cursor is returned only for the same scope.
	Scope    string
	Position []byte
}

// Save stores a batch's outcomes and, unless it is nil, the cursor after them, in one transaction.
func (s *Store) Save(ctx context.Context, source string, outcomes []Outcome, places []Place, cursor *Cursor) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		w := writer{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
		for _, outcome := range outcomes {
			w.exec(`INSERT INTO revisions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET revision = excluded.revision`,
				source, outcome.ID, outcome.Revision, outcome.FirstSeen.UnixMilli())
			if len(outcome.Records) > 0 {
				w.exec(`DELETE FROM records WHERE source = ? AND root = ?`, source, outcome.ID)
			}
			for _, record := range outcome.Records {
				w.insertRecord(source, outcome.ID, record)
			}
		}
		for _, place := range places {
			w.exec(`REPLACE INTO places VALUES (?, ?, ?, ?)`, source, place.Location, place.ID, place.Revision)
		}
		if cursor != nil {
			w.exec(`REPLACE INTO cursors VALUES (?, ?, coalesce(?, x''))`, source, cursor.Scope, cursor.Position)
		}
		return w.err
	})
}

// writer prepares each statement once for a transaction, and keeps the first error.
type writer struct {
	ctx        context.Context
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// exec returns the id of the row that it inserted.
func (w *writer) exec(query string, args ...any) (id int64) {
	if w.err == nil && w.statements[query] == nil {
		w.statements[query], w.err = w.tx.PrepareContext(w.ctx, query)
	}
	if w.err != nil {
		return 0
	}
	// The transaction already ends with its context; the driver starts a goroutine for each statement that has one.
	result, err := w.statements[query].ExecContext(context.WithoutCancel(w.ctx), args...)
	if w.err = err; err == nil {
		id, w.err = result.LastInsertId()
	}
	return id
}

func (w *writer) insertRecord(source, root string, record *sdk.Document) {
	data, err := record.MarshalBinary()
	if err != nil {
		w.err = err
	}
	id := w.exec(`INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)`, source, root, record.ID, record.TLP, data)
	for _, finding := range record.Findings {
		if finding.Verdict != sdk.Rejected {
			w.exec(`INSERT INTO findings VALUES (?, ?, ?)`, id, finding.Type, finding.Value)
		}
	}
}

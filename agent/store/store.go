// Package store keeps the agent's state in SQLite: cursors, revisions seen, records and findings.
package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // registers the driver
)

//go:embed schema.sql
var schema string

// SchemaVersion is kept in the database's user_version.
const SchemaVersion = 1

// Store is the state database. Its methods may be called from several goroutines.
type Store struct {
	db *sql.DB
}

// Open opens the database in folder, and creates both, for this user alone, if they are missing.
func Open(ctx context.Context, folder string) (*Store, error) {
	path := filepath.Join(folder, "assay.db")
	store, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("state database %s: %w", path, err)
	}
	return store, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite would create the file readable by all, and gives its journal the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		"?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=foreign_keys(on)"
	db, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	store := &Store{db}
	if err := store.transact(ctx, func(tx *sql.Tx) error { return migrate(ctx, tx) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return store, nil
}

func migrate(ctx context.Context, tx *sql.Tx) error {
	var version int
	if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > SchemaVersion {
		return fmt.Errorf("it has schema version %d and this assay knows up to %d: use a newer assay", version, SchemaVersion)
	}
	if version > 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", schema, SchemaVersion))
	return err
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the first error is the one that matters
		return err
	}
	return tx.Commit()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/assay-cti/assay/sdk"
)

// maxLookupRecords bounds the answer for one value; the newest records are kept.
const maxLookupRecords = 20

// Cursor returns a source's stored place, or nil if it has none for this scope.
func (s *Store) Cursor(ctx context.Context, source, scope string) ([]byte, error) {
	var position []byte
	err := s.db.QueryRowContext(ctx, `SELECT cursor FROM cursors WHERE source = ? AND scope = ?`, source, scope).Scan(&position)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return position, err
}

// Sighting is what the store knows of a document from a source.
type Sighting struct {
	Revision  string
	FirstSeen time.Time
}

// Sightings returns what is known of those of the ids that have been seen.
func (s *Store) Sightings(ctx context.Context, source string, ids []string) (map[string]Sighting, error) {
	sightings := map[string]Sighting{}
	return sightings, s.query(ctx, func(rows *sql.Rows) error {
		var id, revision string
		var firstSeen int64
		err := rows.Scan(&id, &revision, &firstSeen)
		sightings[id] = Sighting{revision, time.UnixMilli(firstSeen).UTC()}
		return err
	}, `SELECT document, revision, first_seen FROM revisions WHERE source = ? AND document IN (SELECT value FROM json_each(?))`,
		source, jsonList(ids))
}

// Places returns what those of the locations that have been seen held, by location.
func (s *Store) Places(ctx context.Context, source string, locations []string) (map[string]Place, error) {
	places := map[string]Place{}
	return places, s.query(ctx, func(rows *sql.Rows) error {
		var place Place
		err := rows.Scan(&place.Location, &place.ID, &place.Revision)
		places[place.Location] = place
		return err
	}, `SELECT location, document, revision FROM places WHERE source = ? AND location IN (SELECT value FROM json_each(?))`, source, jsonList(locations))
}

// EachRecord calls visit with every record from these sources, oldest first.
func (s *Store) EachRecord(ctx context.Context, sources []string, visit func(*sdk.Document) error) error {
	return s.records(ctx, visit, `SELECT record FROM records WHERE +source IN (SELECT value FROM json_each(?)) ORDER BY id`, jsonList(sources))
}

// History answers a step's lookups for one document.
func (s *Store) History(ctx context.Context, document *sdk.Document, lookups []sdk.Lookup) ([]*sdk.Document, error) {
	var history []*sdk.Document
	listed := map[string]bool{document.ID: true}
	add := func(record *sdk.Document) error {
		if !listed[record.ID] {
			listed[record.ID] = true
			record.Text, record.Blocks, record.Sentences = "", nil, nil
			history = append(history, record)
		}
		return nil
	}
	ceiling := max(document.TLP, sdk.TLPClear)
	for _, lookup := range lookups {
		query := `SELECT r.record FROM findings f JOIN records r ON r.id = f.record
			WHERE f.value = ?1 AND f.type = ?4 AND r.tlp <= ?2 ORDER BY f.record DESC LIMIT ?3`
		if lookup.ByID {
			query = `SELECT record FROM records WHERE document = ?1 AND tlp <= ?2 ORDER BY id DESC LIMIT ?3`
		}
		for _, finding := range document.Findings {
			if finding.Type != lookup.FindingType || finding.Verdict == sdk.Rejected {
				continue
			}
			if err := s.records(ctx, add, query, finding.Value, ceiling, maxLookupRecords, finding.Type); err != nil {
				return nil, err
			}
		}
	}
	return history, nil
}

func (s *Store) records(ctx context.Context, visit func(*sdk.Document) error, query string, args ...any) error {
	return s.query(ctx, func(rows *sql.Rows) error {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return err
		}
		var record sdk.Document
		if err := record.UnmarshalBinary(data); err != nil {
			return err
		}
		return visit(&record)
	}, query, args...)
}

func (s *Store) query(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func jsonList(items []string) string {
	data, _ := json.Marshal(items) // strings always encode
	return string(data)
}

package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/assay-cti/assay/agent/host"
	"github.com/assay-cti/assay/agent/store"
	"github.com/assay-cti/assay/sdk"
)

// maxIdleRestarts is how often a source may crash without getting any further.
const maxIdleRestarts = 3

// feed is a source being read.
type feed struct {
	*host.Process
	scope string
	// held stops the cursor, once a document has failed in a way that may pass. Only settle uses it.
	held bool

	mutex sync.Mutex
	// unsettled is the last record under way for each id; the store does not know of these yet.
	unsettled map[string]*record
}

// scopeOf leaves out secrets, so that a new key does not lose the cursor.
func scopeOf(source *host.Process) string {
	hash := sha256.Sum256(append([]byte(source.Entry.Spec.Name), source.Block.PublicSettings...))
	return hex.EncodeToString(hash[:])
}

// read passes a source's batches on, and restarts it from the last cursor if it crashes.
func (p *Pipeline) read(ctx, stop context.Context, source *host.Process, begin func(*batch) error) error {
	f := &feed{Process: source, scope: scopeOf(source), unsettled: map[string]*record{}}
	request := sdk.ReadRequest{Follow: p.Follow}
	if p.Resume {
		var err error
		if request.Cursor, err = p.Store.Cursor(ctx, source.Block.Name, f.scope); err != nil {
			return err
		}
	}
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(stop, cancel)()

	for restarts := 0; ; restarts++ {
		var agentErr error
		err := source.Stream(reading, func(reading context.Context, client *sdk.Client) error {
			return client.Read(reading, request, func(items []sdk.Item) error {
				var b *batch
				if b, agentErr = p.admit(ctx, f, items); agentErr != nil {
					return agentErr
				}
				if b.cursor != nil {
					request.Cursor, restarts = b.cursor, 0
				}
				agentErr = begin(b)
				return agentErr
			})
		})
		switch {
		case agentErr != nil || err == nil || reading.Err() != nil:
			return agentErr
		case !errors.Is(err, sdk.ErrPluginLost) || restarts >= maxIdleRestarts:
			return begin(&batch{feed: f, roots: []*record{unreadable(fmt.Errorf("%s: %w", source.Block, err))}})
		}
		request.Restarted = true
	}
}

// admit turns a source's items into a batch, without the revisions that need no work.
func (p *Pipeline) admit(ctx context.Context, f *feed, items []sdk.Item) (*batch, error) {
	b := &batch{feed: f}
	var roots []*record
	for _, item := range items {
		switch {
		case item.Err != nil:
			roots = append(roots, unreadable(f.Redacted(item.Err)))
		case item.Skipped != "":
			b.skipped = append(b.skipped, item.Skipped)
		case item.Document != nil:
			roots = append(roots, newRoot(item.Document, f.Block))
		}
		if item.Cursor != nil {
			b.cursor = item.Cursor
		}
		b.progress = max(b.progress, item.Progress)
	}

	f.mutex.Lock()
	defer f.mutex.Unlock()
	sightings, places, err := p.recall(ctx, f, roots)
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	for _, root := range roots {
		last, known := sightings[root.ID]
		earlier := f.unsettled[root.ID]
		if earlier != nil {
			last, known = earlier.sighting, true
		}
		switch {
		case p.Resume && known && last.Revision != "" && places[root.Location] == root.place():
			b.unchanged++
			continue
		case p.Resume && known && last.Revision == root.Revision:
			b.unchanged, b.moved = b.unchanged+1, append(b.moved, root.place())
			continue
		case earlier != nil && earlier.Location != root.Location && last.Revision != root.Revision:
			b.notices = append(b.notices, fmt.Sprintf("%s: it has the id of %s, and so counts as an edit of it", root.Name(), earlier.Name()))
		}
		if root.FirstSeen, root.Enriched = now, now; known {
			root.FirstSeen = last.FirstSeen
		}
		if root.ID != "" {
			root.sighting = store.Sighting{Revision: root.Revision, FirstSeen: root.FirstSeen}
			f.unsettled[root.ID] = root
		}
		b.roots = append(b.roots, root)
	}
	return b, nil
}

func (r *record) place() store.Place {
	return store.Place{Location: r.Location, ID: r.ID, Revision: r.Revision}
}

// recall returns what the store, if there is one, knows of the documents' ids and locations.
func (p *Pipeline) recall(ctx context.Context, f *feed, roots []*record) (map[string]store.Sighting, map[string]store.Place, error) {
	if p.Store == nil {
		return nil, nil, nil
	}
	var ids, locations []string
	for _, root := range roots {
		ids, locations = append(ids, root.ID), append(locations, root.Location)
	}
	sightings, sightingsErr := p.Store.Sightings(ctx, f.Block.Name, ids)
	places, placesErr := p.Store.Places(ctx, f.Block.Name, locations)
	return sightings, places, errors.Join(sightingsErr, placesErr)
}

// settled forgets records that the store now knows.
func (f *feed) settled(roots []*record) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, root := range roots {
		if f.unsettled[root.ID] == root {
			delete(f.unsettled, root.ID)
		}
	}
}

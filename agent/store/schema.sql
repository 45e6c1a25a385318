-- A cursor belongs to one configuration of a source: `scope` is a hash of what the source reads.
CREATE TABLE cursors (
    source TEXT PRIMARY KEY,
    scope  TEXT NOT NULL,
    cursor BLOB NOT NULL
) WITHOUT ROWID;

-- The last revision of each document from a source. It is empty while the document has not gone through whole.
CREATE TABLE revisions (
    source     TEXT NOT NULL,
    document   TEXT NOT NULL,
    revision   TEXT NOT NULL,
    first_seen INTEGER NOT NULL, -- Unix milliseconds
    PRIMARY KEY (source, document)
) WITHOUT ROWID;

-- What each place in a source last held. Two places can claim one id, and must not undo each other in every run.
CREATE TABLE places (
    source   TEXT NOT NULL,
    location TEXT NOT NULL,
    document TEXT NOT NULL,
    revision TEXT NOT NULL,
    PRIMARY KEY (source, location)
) WITHOUT ROWID;

-- `root` is the document that the source sent: this one, or the archive that held it.
CREATE TABLE records (
    id       INTEGER PRIMARY KEY,
    source   TEXT NOT NULL,
    root     TEXT NOT NULL,
    document TEXT NOT NULL,
    tlp      INTEGER NOT NULL,
    record   BLOB NOT NULL -- the protocol's Document message
);
CREATE INDEX records_by_root ON records (source, root);
CREATE INDEX records_by_document ON records (document);

-- An index of the findings that were not rejected. The record has them all.
CREATE TABLE findings (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    type   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (record, type, value)
) WITHOUT ROWID;
CREATE INDEX findings_by_value ON findings (value, type)

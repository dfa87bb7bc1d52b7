-- One script serves SQLite and PostgreSQL. Times are milliseconds since 1970.

-- One row for each process that has opened the ledger, changed in each of its transactions. A row
-- that is missing, or lower than it once was, shows that the ledger has gone back in time.
CREATE TABLE writers (
  id      TEXT PRIMARY KEY,
  commits BIGINT NOT NULL,
  changes BIGINT NOT NULL
);

-- The messages that have met another message's row in calls, and so keep that row from pruning.
CREATE TABLE call_references (
  call_key    TEXT NOT NULL,
  letter_id   TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  keep_until  BIGINT NOT NULL,
  PRIMARY KEY (call_key, letter_id)
);
CREATE INDEX call_references_by_age ON call_references (keep_until);
CREATE INDEX call_references_by_letter ON call_references (letter_id);

-- The console's sessions that have not been signed out. An id is the random part of a session, and
-- is no credential without the signature, which takes the API's token.
CREATE TABLE sessions (
  id         TEXT PRIMARY KEY,
  expires_at BIGINT NOT NULL
);

-- Where a queue's order keys last came from; empty while its feed is unordered. The standing of a
-- dead letter holds only as long as this stays the same.
CREATE TABLE key_schemes (
  source TEXT PRIMARY KEY,
  scheme TEXT NOT NULL
);

-- The id of the earlier dead letter of its key, if that is why its last replay returned untried.
ALTER TABLE letters ADD COLUMN blocked_by TEXT;

-- What tells a call from another after an edit of its route. CallStore.Row describes them.
ALTER TABLE calls ADD COLUMN signature TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN target TEXT NOT NULL DEFAULT '';

-- When, and at which step, a message's idempotency keys went to idempotent partners, and the times
-- in which such uses may not have been saved. KeyUseStore describes both.
CREATE TABLE key_uses (
  letter_id  TEXT NOT NULL,
  step       TEXT NOT NULL,
  signature  TEXT NOT NULL,
  route_key  TEXT NOT NULL,
  partner    TEXT NOT NULL,
  used_at    BIGINT,
  replays    INTEGER NOT NULL,
  queue      TEXT NOT NULL,
  message_id TEXT NOT NULL,
  keep_until BIGINT NOT NULL,
  PRIMARY KEY (letter_id, step, signature)
);
CREATE INDEX key_uses_by_age ON key_uses (keep_until);

CREATE TABLE key_windows (
  id         TEXT PRIMARY KEY,
  queue      TEXT NOT NULL,
  partner    TEXT NOT NULL,
  open_since BIGINT NOT NULL,
  open_until BIGINT NOT NULL,
  steps      TEXT NOT NULL
);

-- The messages that had begun a call under an earlier ledger, as its last clean stop listed them.
CREATE TABLE inherited_calls (
  queue      TEXT NOT NULL,
  letter_id  TEXT NOT NULL,
  keep_until BIGINT NOT NULL,
  PRIMARY KEY (queue, letter_id)
);

-- The instances that have joined a queue's owner, or are recording a clean stop.
CREATE TABLE consumers (
  id      TEXT PRIMARY KEY,
  queue   TEXT NOT NULL,
  role    TEXT NOT NULL,
  seen_at BIGINT NOT NULL
);

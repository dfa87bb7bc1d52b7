-- What dead letters are selected by. A row of format 0 is older than these columns, and Triage
-- fills them in from its details. partial is 1 if letter_words lacks some of the body.
ALTER TABLE letters ADD COLUMN order_key TEXT NOT NULL DEFAULT '';
ALTER TABLE letters ADD COLUMN correlation_id TEXT NOT NULL DEFAULT '';
ALTER TABLE letters ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE letters ADD COLUMN partial INTEGER NOT NULL DEFAULT 0;
ALTER TABLE letters ADD COLUMN format INTEGER NOT NULL DEFAULT 0;
CREATE INDEX letters_of_format_0 ON letters (id) WHERE format = 0;

-- The new body, once the replay that carries it is on its source queue.
ALTER TABLE letter_edits ADD COLUMN replacement TEXT;

-- How often somebody has asked for the queue while another scan had it.
ALTER TABLE letter_queues ADD COLUMN requests BIGINT NOT NULL DEFAULT 0;

-- Replays, discards and syncs. A job that runs saves its progress, as JSON, twice a second.
CREATE TABLE letter_jobs (
  id         TEXT PRIMARY KEY,
  started_at BIGINT NOT NULL,
  saved_at   BIGINT NOT NULL,
  ended      INTEGER NOT NULL,
  cancelled  INTEGER NOT NULL,
  progress   TEXT NOT NULL
);

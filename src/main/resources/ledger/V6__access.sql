-- The named tokens that have not been revoked. Of a secret, only its SHA-256 is kept.
CREATE TABLE tokens (
  name       TEXT PRIMARY KEY,
  role       TEXT NOT NULL,
  hash       TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

-- Audit.Actor and AuditTrail.Entry describe these. turn orders the entries of one millisecond.
-- Older entries have no id.
ALTER TABLE audit ADD COLUMN id TEXT;
ALTER TABLE audit ADD COLUMN turn BIGINT NOT NULL DEFAULT 0;
ALTER TABLE audit ADD COLUMN verified_by TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN token TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN only_key TEXT;
ALTER TABLE audit ADD COLUMN key_count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE audit ADD COLUMN outcome TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE audit ADD COLUMN result TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX audit_by_id ON audit (id);

-- These were recorded after they had happened, and the others before.
UPDATE audit SET outcome = 'done' WHERE action IN ('pause', 'resume', 'send', 'unsubscribe');

-- The messages that an entry is about.
CREATE TABLE audit_messages (
  entry          TEXT NOT NULL,
  message_id     TEXT NOT NULL,
  order_key      TEXT NOT NULL,
  correlation_id TEXT NOT NULL,
  PRIMARY KEY (entry, message_id)
);
CREATE INDEX audit_messages_by_key ON audit_messages (order_key);

-- A segment is a run of blocks that one process wrote. It is indexed and deleted as a whole.
CREATE TABLE history_segments (
  id BIGINT PRIMARY KEY,
  writer TEXT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  blocks INTEGER NOT NULL,
  events INTEGER NOT NULL,
  bytes BIGINT NOT NULL,
  -- How many rows its index has once that is sorted into buckets, and 0 until then.
  buckets INTEGER NOT NULL
);

-- The events of one batch, compressed.
CREATE TABLE history_blocks (
  segment BIGINT NOT NULL,
  number INTEGER NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  events BYTEA NOT NULL,
  PRIMARY KEY (segment, number)
);

-- Which blocks have a value with some hash. A negative bucket has the unsorted entries of one block.
CREATE TABLE history_index (
  bucket INTEGER NOT NULL,
  segment BIGINT NOT NULL,
  entries BYTEA NOT NULL,
  PRIMARY KEY (bucket, segment)
);
CREATE INDEX history_index_by_segment ON history_index (segment);

-- One row for each process that has not stopped cleanly.
CREATE TABLE history_writers (
  id TEXT PRIMARY KEY,
  complete_until BIGINT NOT NULL,
  -- When another process started after that time.
  succeeded_at BIGINT
);

CREATE TABLE history_gaps (
  writer TEXT NOT NULL,
  cause TEXT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  PRIMARY KEY (writer, cause, first_at)
);

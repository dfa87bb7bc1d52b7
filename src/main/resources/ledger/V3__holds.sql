-- The line whose later messages wait behind this dead letter, as a JSON string so that any text is
-- kept exactly. It is set only for as long as the hold lasts.
ALTER TABLE letters ADD COLUMN holds TEXT;
CREATE INDEX letters_that_hold ON letters (source, updated_at) WHERE holds IS NOT NULL;

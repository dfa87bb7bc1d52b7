-- The queues that feeds read, or have read and may have left messages on the wait queues of.
CREATE TABLE served_queues (
  queue TEXT PRIMARY KEY
);

package dev.triage.ledger;

import java.util.List;

/** The log of what operators did: replay, edit, discard, skip, pause and resume. */
public interface Audit {
  /** One action, at a time in milliseconds since 1970. */
  record Entry(long at, String who, String action, String subject, String note) {}

  /** Who asks for something, and the note that they leave. */
  record Actor(String who, String note) {}

  void add(Actor actor, String action, String subject);

  /** The latest entries, newest first. */
  List<Entry> latest(int limit);
}

package dev.triage.history;

/** A message's place in a list: the time of its latest event that matches, and then its id. */
record Position(long at, String id) implements Comparable<Position> {
  static final Position TOP = new Position(Long.MAX_VALUE, "");

  static Position of(Event event) {
    return new Position(event.at(), event.subject().id());
  }

  static Position parse(String text) {
    if (!text.matches("[0-9]{1,18}-[0-9a-z]*")) {
      throw new IllegalArgumentException("after takes the `next` of the page before.");
    }
    int dash = text.indexOf('-');
    return new Position(Long.parseLong(text.substring(0, dash)), text.substring(dash + 1));
  }

  boolean isBefore(Position other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(Position other) {
    return at == other.at ? id.compareTo(other.id) : Long.compare(at, other.at);
  }

  @Override
  public String toString() {
    return at + "-" + id;
  }
}

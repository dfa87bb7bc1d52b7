package dev.triage.sandbox;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/** Replies that are given in order. The last one then repeats. */
public final class Script implements Function<Request, Reply> {
  private final Deque<Reply> unused;
  private final Reply last;

  public Script(List<Reply> replies) {
    if (replies.isEmpty()) {
      throw new IllegalArgumentException("A script needs at least one reply.");
    }
    this.unused = new ArrayDeque<>(replies);
    this.last = unused.getLast();
  }

  /** A probe gets the reply that is next, and leaves it for the next call. */
  @Override
  public synchronized Reply apply(Request request) {
    if (unused.isEmpty()) {
      return last;
    }
    return request.isProbe() ? unused.getFirst() : unused.removeFirst();
  }

  /** The replies that no call has asked for. */
  public synchronized List<Reply> unused() {
    return List.copyOf(unused);
  }
}

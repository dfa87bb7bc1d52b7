package dev.triage.ledger.sql;

import dev.triage.util.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jdbi.v3.core.ConnectionException;
import org.jspecify.annotations.Nullable;

/**
 * Lets the writes that arrive during one commit share the next, so that the disk's sync time is
 * paid once for all of them. The first writer of each group commits it.
 */
final class GroupCommit {
  private final CommitCounter counter;
  private final Clock clock;
  private final Object committing = new Object();
  private List<Change<?>> gathering = new ArrayList<>();

  GroupCommit(CommitCounter counter, Clock clock) {
    this.clock = clock;
    this.counter = counter;
  }

  /** Throws CompletionException. {@code isProgress} is false for housekeeping. */
  <T> T commit(boolean isProgress, Function<Transaction, T> sql) {
    Change<T> change = new Change<>(isProgress, sql);
    if (joinAsFirst(change)) {
      List<Change<?>> group;
      synchronized (committing) {
        group = takeGroup();
        commitAll(group);
      }
      // Only now, or the next group would wait for the processor behind all who are woken.
      group.forEach(Change::publish);
    }
    return change.done.join();
  }

  private synchronized boolean joinAsFirst(Change<?> change) {
    gathering.add(change);
    return gathering.size() == 1;
  }

  private synchronized List<Change<?>> takeGroup() {
    List<Change<?>> group = gathering;
    gathering = new ArrayList<>();
    return group;
  }

  private void commitAll(List<Change<?>> group) {
    long began = clock.nanos();
    try {
      counter.commit(
          group.stream().anyMatch(change -> change.isProgress),
          shared -> group.forEach(change -> change.apply(shared)));
    } catch (RuntimeException | Error e) {
      // One bad change must not fail its neighbours. But if the database is unavailable or locked,
      // trying each alone would only make all of them wait out the same timeout in turn.
      boolean unavailable =
          e instanceof ConnectionException || clock.nanos() - began > 1_000_000_000L;
      if (group.size() == 1 || unavailable) {
        group.forEach(change -> change.done.completeExceptionally(e));
      } else {
        group.forEach(change -> commitAll(List.of(change)));
      }
    }
  }

  private static final class Change<T> {
    final CompletableFuture<T> done = new CompletableFuture<>();
    final boolean isProgress;
    private final Function<Transaction, T> sql;
    private @Nullable T result;

    Change(boolean isProgress, Function<Transaction, T> sql) {
      this.isProgress = isProgress;
      this.sql = sql;
    }

    void apply(Transaction shared) {
      result = Objects.requireNonNull(sql.apply(shared));
    }

    /** Does nothing to a change that has failed. */
    void publish() {
      done.complete(result);
    }
  }
}

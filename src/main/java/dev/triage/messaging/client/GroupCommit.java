package dev.triage.messaging.client;

import dev.triage.messaging.BrokerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Messages for one queue that come during a commit share the next, and so the disk's sync. */
public final class GroupCommit<M> {
  /** Sends messages in one transaction. */
  public interface Committer<M> {
    void commit(String queue, List<M> messages) throws BrokerException;
  }

  /** A larger message goes alone, so that it cannot fail others if the broker refuses its size. */
  private static final int SHARES_UP_TO = 256 << 10;

  private record Batch<M>(List<M> messages, CompletableFuture<Boolean> sent) {}

  private final Map<String, Slot> slots = new ConcurrentHashMap<>();
  private final Committer<M> committer;

  public GroupCommit(Committer<M> committer) {
    this.committer = committer;
  }

  /** Returns when the message is committed. */
  public void send(String queue, M message, long bytes) throws BrokerException {
    if (bytes > SHARES_UP_TO) {
      committer.commit(queue, List.of(message));
    } else {
      slots.computeIfAbsent(queue, name -> new Slot()).send(queue, message);
    }
  }

  private final class Slot {
    private final Object committing = new Object();
    private @Nullable Batch<M> gathering;

    void send(String queue, M message) throws BrokerException {
      Batch<M> batch;
      boolean first;
      synchronized (this) {
        first = gathering == null;
        batch =
            gathering == null
                ? new Batch<>(new ArrayList<>(), new CompletableFuture<>())
                : gathering;
        batch.messages().add(message);
        gathering = batch;
      }
      if (first) {
        sendInTurn(queue, batch);
      }
      try {
        batch.sent().join();
      } catch (CompletionException e) {
        throw new BrokerException(Objects.requireNonNull(e.getCause()));
      }
    }

    private void sendInTurn(String queue, Batch<M> batch) {
      synchronized (committing) {
        synchronized (this) {
          gathering = null;
        }
        try {
          committer.commit(queue, batch.messages());
          batch.sent().complete(true);
        } catch (BrokerException | RuntimeException | Error e) {
          batch.sent().completeExceptionally(e);
        }
      }
    }
  }
}

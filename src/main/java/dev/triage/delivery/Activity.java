package dev.triage.delivery;

import dev.triage.config.Auth;
import dev.triage.config.PartnerConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps and calls that a run is in, and a count that changes whenever it gets further. */
public final class Activity {
  /**
   * A step or a call.
   *
   * @param name completes "it is in"
   * @param allowed how long it is meant to take at most; zero if nothing says
   * @param handsOff whether it passes its work to a thread pool
   */
  public record Task(String name, Duration allowed, boolean handsOff) {
    public static final Duration ANY_TIME = Duration.ofDays(36_500);

    public static Task callTo(PartnerConfig partner) {
      Duration timeout = partner.timeout();
      boolean fetchesToken = partner.auth() instanceof Auth.OAuth2;
      return new Task(
          "a call to " + partner.name(), fetchesToken ? timeout.multipliedBy(2) : timeout, false);
    }
  }

  /**
   * The run at one moment.
   *
   * @param task the latest to begin of those that are open
   * @param allowed the most that any open task is allowed
   * @param queued whether it waits for a thread
   */
  public record Now(long progress, @Nullable Task task, Duration allowed, boolean queued) {}

  private final List<Span> open = new ArrayList<>(4);
  private long progress;
  private int queued;

  public synchronized Span begin(Task task) {
    Span span = new Span(task);
    open.add(span);
    progress++;
    return span;
  }

  /** Work has been handed to the workers or, if negative, taken up by one. */
  synchronized void queued(int more) {
    queued += more;
  }

  public synchronized Now now() {
    Task task = open.isEmpty() ? null : open.get(open.size() - 1).task;
    Duration allowed = Duration.ZERO;
    for (Span span : open) {
      allowed = span.task.allowed().compareTo(allowed) > 0 ? span.task.allowed() : allowed;
    }
    return new Now(progress, task, allowed, queued > 0 || (task != null && task.handsOff()));
  }

  /** A task from its start to its end. */
  public final class Span {
    private final Task task;

    private Span(Task task) {
      this.task = task;
    }

    /** May be called again. */
    public void end() {
      synchronized (Activity.this) {
        int index = open.lastIndexOf(this);
        if (index >= 0) {
          open.remove(index);
          progress++;
        }
      }
    }
  }
}

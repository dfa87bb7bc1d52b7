package dev.triage.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.triage.gate.GateId;
import dev.triage.messaging.Body;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one message, through all its runs and replays. Its lists are oldest first.
 *
 * @param outcome the latest; null if the history has only attempts
 * @param at the time of its latest attempt or outcome
 * @param earlierAttempts how many are left out of {@code attempts}
 * @param body as it was at its latest outcome, if bodies are kept
 */
public record Entry(
    String id,
    String feed,
    @Nullable String key,
    String correlationId,
    @Nullable Outcome outcome,
    long at,
    List<Attempt> attempts,
    int earlierAttempts,
    List<Ending> outcomes,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Body body) {
  /**
   * One call to a partner.
   *
   * @param status 0 if no HTTP response came
   * @param bucket empty if it succeeded
   */
  public record Attempt(
      long at,
      String partner,
      String tenant,
      String method,
      int status,
      long millis,
      String bucket,
      String error,
      int replay) {}

  /** A message has several if it was replayed, or was delivered again after a kill. */
  public record Ending(long at, Outcome outcome, String reason, String why, int replay) {}

  /** Gathers the events of one message, in any order. */
  static final class Builder {
    /** A split can make any number. */
    private static final int MOST_ATTEMPTS = 1_000;

    /** The replay comes first, since the clocks of two instances may differ. */
    private static final Comparator<Event> ORDER =
        Comparator.<Event>comparingInt(it -> it.subject().replay()).thenComparingLong(Event::at);

    private final List<Event.Attempted> attempts = new ArrayList<>();
    private final List<Event.Settled> outcomes = new ArrayList<>();
    private int earlierAttempts;

    /** Of two events in the same millisecond, give the later one first. */
    void add(Event event) {
      if (event instanceof Event.Settled settled) {
        outcomes.add(0, settled);
      } else if (event instanceof Event.Attempted attempt) {
        attempts.add(0, attempt);
        if (attempts.size() >= 2 * MOST_ATTEMPTS) {
          keepLatestAttempts();
        }
      }
    }

    boolean hasOutcome() {
      return !outcomes.isEmpty();
    }

    boolean hasAttempts() {
      return !attempts.isEmpty();
    }

    private void keepLatestAttempts() {
      attempts.sort(ORDER);
      List<Event.Attempted> earlier =
          attempts.subList(0, Math.max(0, attempts.size() - MOST_ATTEMPTS));
      earlierAttempts += earlier.size();
      earlier.clear();
    }

    /** The mask knows the credentials that were configured after the events were written. */
    Entry build(UnaryOperator<String> mask) {
      keepLatestAttempts();
      outcomes.sort(ORDER);
      List<Event> all =
          Stream.<Event>concat(attempts.stream(), outcomes.stream()).sorted(ORDER).toList();
      Event latest = all.get(all.size() - 1);
      return new Entry(
          latest.subject().id(),
          latest.subject().feed(),
          last(all, it -> it.subject().key()).map(mask).orElse(null),
          mask.apply(latest.subject().correlationId()),
          last(outcomes, Event.Settled::outcome).orElse(null),
          latest.at(),
          attempts.stream().map(it -> attemptOf(it, mask)).toList(),
          earlierAttempts,
          outcomes.stream().map(it -> endingOf(it, mask)).toList(),
          last(outcomes, Event.Settled::body).map(it -> it.masked(mask)).orElse(null));
    }

    private static <E, T> Optional<T> last(List<E> events, Function<E, @Nullable T> part) {
      return events.stream().map(part).filter(Objects::nonNull).reduce((earlier, later) -> later);
    }

    private static Attempt attemptOf(Event.Attempted it, UnaryOperator<String> mask) {
      GateId gate = GateId.named(mask.apply(it.gate()));
      return new Attempt(
          it.at(),
          gate.partner(),
          gate.tenant(),
          it.method(),
          it.status(),
          it.millis(),
          it.bucket(),
          mask.apply(it.error()),
          it.subject().replay());
    }

    private static Ending endingOf(Event.Settled it, UnaryOperator<String> mask) {
      return new Ending(
          it.at(), it.outcome(), it.reason(), mask.apply(it.why()), it.subject().replay());
    }
  }
}

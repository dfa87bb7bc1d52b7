package dev.triage.model;

import dev.triage.util.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When, and at which steps, one message's keys went to idempotent partners. A repeat is harmless
 * only under the same key, and only while the partner remembers that key.
 */
public final class KeyUses {
  /**
   * One step's use of its key.
   *
   * @param routeKey see {@link Attempt}
   * @param usedAt the first attempt that the partner may have acted on; null if there was none
   * @param replays how often the message had been replayed at the latest attempt
   */
  public record Use(
      String step,
      String signature,
      String routeKey,
      String partner,
      @Nullable Long usedAt,
      int replays) {}

  /**
   * A time in which a feed called a partner, and whose uses may not all have been saved. It is
   * removed once they are, so one that stays was cut short by a kill or a lost connection.
   *
   * @param steps the feed's {@link RouteShape} at that time
   */
  public record Window(String id, String partner, long since, long until, String steps) {}

  /**
   * A call that is about to be made.
   *
   * @param confirmed whether an operator has said that the partner did not act before this replay
   * @param routeKey empty unless the route sets the key, which then does not go by the step. It is
   *     a hash of the key, and then the call's part marks.
   * @param otherSign when other records say that the partner may have acted; null if none does
   */
  public record Attempt(
      CallId id,
      String partner,
      int replays,
      boolean confirmed,
      String routeKey,
      @Nullable Long otherSign) {}

  /** By step path. A path has several if an edit has changed its signature. */
  private final Map<String, List<Use>> uses = new HashMap<>(2);

  private final Map<String, Use> unsaved = new HashMap<>(2);
  private List<Window> windows = List.of();
  private long receivedByBroker;
  private @Nullable Map<String, Step> orphansOf;
  private List<Use> orphans = List.of();

  /** Loads what the ledger has, and the windows in which the message may have been called. */
  public synchronized void recall(List<Use> saved, List<Window> cutShort, long brokerInTime) {
    saved.forEach(this::put);
    windows = cutShort;
    receivedByBroker = brokerInTime;
  }

  /** Null if the call may be made. A key that was first used before {@code oldest} has expired. */
  public synchronized @Nullable Refusal refusal(
      Attempt call, Map<String, Step> steps, long oldest) {
    Long usedAt = usedAt(call);
    if (usedAt != null && usedAt < oldest) {
      return Refusal.KEY_EXPIRED;
    } else if (uses.isEmpty() && windows.isEmpty()) {
      return null;
    } else if (own(call).anyMatch(use -> hasOtherKey(use, call))) {
      return Refusal.ROUTE_KEY_CHANGED;
    } else if (!call.routeKey().isEmpty() || call.confirmed() || own(call).findAny().isPresent()) {
      return null;
    } else if (at(call).anyMatch(use -> use.usedAt() != null)) {
      return Refusal.KEY_TAKEN;
    } else if (orphans(steps).stream().anyMatch(use -> use.partner().equals(call.partner()))) {
      return Refusal.KEY_CHANGED;
    }
    return windowsOf(call)
        .map(it -> refusal(call, steps, it))
        .filter(it -> it != null)
        .findFirst()
        .orElse(null);
  }

  /** Another part that has come to this place has a key of its own, and rightly so. */
  private static boolean hasOtherKey(Use use, Attempt call) {
    String before = use.routeKey();
    String now = call.routeKey();
    boolean samePart =
        before.isEmpty()
            || now.isEmpty()
            || before.replaceFirst("\\w*", "").equals(now.replaceFirst("\\w*", ""));
    return use.usedAt() != null && samePart && !before.equals(now);
  }

  /** Whether the partner may have acted on this call when it was taken to be idempotent. */
  public synchronized boolean mayHaveBeenUsed(CallId call, String partner) {
    return isUsed(call) || windows.stream().anyMatch(window -> window.partner().equals(partner));
  }

  public synchronized boolean isUsed(CallId call) {
    return uses.getOrDefault(call.path(), List.of()).stream().anyMatch(use -> use.usedAt() != null);
  }

  /** The paths of the calls that a partner may have acted on. */
  public synchronized List<String> usedPaths() {
    return used().map(Use::step).toList();
  }

  private Stream<Use> used() {
    return uses.values().stream().flatMap(List::stream).filter(use -> use.usedAt() != null);
  }

  /** The message may have made any call of the routes as they were in the window. */
  private static @Nullable Refusal refusal(Attempt call, Map<String, Step> steps, Window window) {
    RouteShape then = Json.read(window.steps(), RouteShape.class);
    if (then.has(call.id().path(), call.id().signature())
        || RouteShape.of(steps).keepsAllOf(then)) {
      return null;
    }
    return then.has(call.id().path(), call.id().signature().replaceAll("[^/]", ""))
        ? Refusal.KEY_TAKEN
        : Refusal.KEY_CHANGED;
  }

  /** The calls that were made, and whose keys no step of these routes has. */
  @SuppressWarnings(
      "ReferenceEquality") // Uses that are added under these steps are not their orphans.
  private List<Use> orphans(Map<String, Step> steps) {
    if (orphansOf != steps && !uses.isEmpty()) {
      RouteShape shape = RouteShape.of(steps);
      orphans = used().filter(use -> !shape.has(use.step(), use.signature())).toList();
    }
    orphansOf = steps;
    return orphans;
  }

  /** The earliest time at which the partner may have acted under this call's key. */
  private @Nullable Long usedAt(Attempt call) {
    if (uses.isEmpty() && windows.isEmpty() && call.otherSign() == null) {
      return null;
    }
    List<Long> times = new ArrayList<>();
    own(call).map(Use::usedAt).filter(time -> time != null).forEach(times::add);
    windowsOf(call).forEach(window -> times.add(Math.max(window.since(), receivedByBroker)));
    if (call.otherSign() != null && own(call).findAny().isEmpty()) {
      times.add(call.otherSign());
    }
    return times.stream().min(Long::compare).orElse(null);
  }

  private Stream<Use> at(Attempt call) {
    return uses.getOrDefault(call.id().path(), List.of()).stream();
  }

  private Stream<Use> own(Attempt call) {
    return at(call)
        .filter(use -> !StepSignature.conflictAlong(use.signature(), call.id().signature()))
        .filter(use -> !call.confirmed() || use.replays() >= call.replays());
  }

  private Stream<Window> windowsOf(Attempt call) {
    return windows.stream().filter(window -> window.partner().equals(call.partner()));
  }

  /** Notes the call as made now. What it returns takes that back, if the partner did not act. */
  public synchronized Runnable begin(Attempt call, long now) {
    Long before = usedAt(call);
    note(call, before == null ? now : before);
    return () -> note(call, before);
  }

  private synchronized void note(Attempt call, @Nullable Long usedAt) {
    CallId id = call.id();
    Use use =
        new Use(id.path(), id.signature(), call.routeKey(), call.partner(), usedAt, call.replays());
    if (put(use)) {
      unsaved.put(id.path(), use);
    }
  }

  /** False if it was there already. */
  private boolean put(Use use) {
    List<Use> atStep = uses.computeIfAbsent(use.step(), step -> new ArrayList<>(1));
    if (atStep.contains(use)) {
      return false;
    }
    atStep.removeIf(other -> other.signature().equals(use.signature()));
    return atStep.add(use);
  }

  public synchronized List<Use> unsaved() {
    return List.copyOf(unsaved.values());
  }

  public synchronized void saved(List<Use> written) {
    written.forEach(use -> unsaved.remove(use.step(), use));
  }
}

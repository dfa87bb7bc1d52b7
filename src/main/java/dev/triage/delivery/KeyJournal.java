package dev.triage.delivery;

import dev.triage.config.PartnerConfig;
import dev.triage.ledger.KeyUseStore;
import dev.triage.ledger.KeyUseStore.Uses;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.OwnerMark;
import dev.triage.model.KeyUses;
import dev.triage.model.KeyUses.Window;
import dev.triage.model.RouteShape;
import dev.triage.util.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saves a feed's {@link KeyUses} behind its calls, so that a message that is delivered within a
 * second costs no write. One row for each partner, its window, stands for the uses that a kill
 * would lose: it is written before the first call, and removed when the calls have ceased.
 */
public final class KeyJournal {
  private static final Logger LOG = LoggerFactory.getLogger(KeyJournal.class);

  private static final long SAVED_AFTER_MILLIS = 1_000;

  /** For this long after its last call, a delivered message's acknowledgement can be lost. */
  private static final long OPEN_MILLIS = 10_000;

  /** Allows for a late tick, and for the difference between the broker's clock and ours. */
  private static final long SLACK_MILLIS = 60_000;

  private final KeyUseStore store;
  private final OutageQueue ledgerOutage;
  private final RandomGenerator random;

  /** The messages with unsaved uses, and since when. */
  private final Map<PendingMessage, Long> unsaved = new ConcurrentHashMap<>();

  /** Each version of the routes has partners of its own. Guarded by itself. */
  private final IdentityHashMap<PartnerConfig, OpenWindow> windows = new IdentityHashMap<>();

  private final class OpenWindow {
    final String id = new UUID(random.nextLong(), random.nextLong()).toString();
    final String partner;
    final String steps;
    final long openedAt;
    long lastCall;
    volatile boolean announced;

    OpenWindow(PartnerConfig partner, FeedPlan plan, long now) {
      this.partner = partner.name();
      this.steps = Json.write(RouteShape.of(plan.steps()));
      this.openedAt = now;
    }

    Window at(long now) {
      return new Window(id, partner, Math.max(openedAt, now - OPEN_MILLIS), now, steps);
    }
  }

  KeyJournal(KeyUseStore store, OutageQueue ledgerOutage, RandomGenerator random) {
    this.store = store;
    this.random = random;
    this.ledgerOutage = ledgerOutage;
  }

  /** For a message that may have been tried before this receipt. */
  void load(PendingMessage message) {
    long arrived = message.origin.message().receivedAt();
    List<Window> cutShort =
        message.origin.message().redelivered() ? cutShortAfter(arrived - SLACK_MILLIS) : List.of();
    message.calls.keyUses().recall(store.of(message.origin.id()), cutShort, arrived);
  }

  private List<Window> cutShortAfter(long time) {
    List<Window> found = new ArrayList<>(store.windowsAfter(time));
    openWindows().forEach(open -> found.removeIf(window -> window.id().equals(open.id)));
    return found;
  }

  /** After {@link #saveAll}: a message that came by this time may have a use without a row. */
  long unsavedUsesUntil() {
    if (!unsaved.isEmpty()) {
      return Long.MAX_VALUE;
    }
    return cutShortAfter(0).stream()
        .mapToLong(window -> window.until() + SLACK_MILLIS)
        .max()
        .orElse(OwnerMark.NEVER);
  }

  /** Before a call. What it returns is to be run if the partner did not act. */
  public Runnable begin(
      PendingMessage message,
      KeyUses.Attempt call,
      PartnerConfig partner,
      FeedPlan plan,
      long now) {
    OpenWindow window;
    synchronized (windows) {
      window = windows.computeIfAbsent(partner, it -> new OpenWindow(partner, plan, now));
      window.lastCall = now;
    }
    if (!window.announced) {
      announce(window);
    }
    Runnable takeBack = message.calls.keyUses().begin(call, now);
    unsaved.putIfAbsent(message, now);
    return () -> {
      takeBack.run();
      unsaved.putIfAbsent(message, now);
    };
  }

  /** The call goes out even if the ledger is unavailable. Each tick then tries again. */
  private void announce(OpenWindow window) {
    synchronized (window) {
      try {
        if (!window.announced && ledgerOutage.problem() == null) {
          store.save(window.at(window.openedAt));
        }
      } catch (LedgerException e) {
        LOG.debug("A window is not in the ledger yet.", e);
      }
      window.announced = true;
    }
  }

  void settled(PendingMessage message) {
    unsaved.remove(message);
  }

  /** Before a message is dead-lettered, since its replay needs its uses. */
  void save(PendingMessage message) {
    if (!message.calls.keyUses().unsaved().isEmpty()) {
      save(List.of(message));
    }
  }

  private void save(List<PendingMessage> messages) {
    if (messages.isEmpty()) {
      return;
    }
    List<Uses> rows = new ArrayList<>();
    for (PendingMessage message : messages) {
      message.calls.markRecorded();
      rows.add(
          new Uses(
              message.origin.id(), message.origin.messageId(), message.calls.keyUses().unsaved()));
    }
    store.save(rows);
    for (int i = 0; i < rows.size(); i++) {
      PendingMessage message = messages.get(i);
      message.calls.keyUses().saved(rows.get(i).uses());
      unsaved.computeIfPresent(
          message, (it, since) -> it.calls.keyUses().unsaved().isEmpty() ? null : since);
    }
  }

  /** Once a second. */
  synchronized void tick(long now) {
    save(unsavedSince(now - SAVED_AFTER_MILLIS));
    for (OpenWindow window : openWindows()) {
      if (closeIfQuiet(window, now)) {
        store.removeWindow(window.id);
      } else {
        store.save(window.at(now));
      }
    }
  }

  private List<PendingMessage> unsavedSince(long time) {
    return unsaved.entrySet().stream()
        .filter(entry -> entry.getValue() <= time)
        .map(Map.Entry::getKey)
        .sorted(Comparator.comparingLong(message -> message.arrival))
        .toList();
  }

  private boolean closeIfQuiet(OpenWindow window, long now) {
    synchronized (windows) {
      return now - window.lastCall > OPEN_MILLIS && windows.values().remove(window);
    }
  }

  /** When the calls of a subscription have ended. */
  synchronized void saveAll() {
    try {
      save(unsavedSince(Long.MAX_VALUE));
    } catch (LedgerException e) {
      LOG.debug("The windows stand for the uses that could not be saved.", e);
    }
  }

  /**
   * The subscription has ended. If acknowledgements or uses may be lost, its windows stay in the
   * ledger.
   */
  synchronized void unsubscribed(boolean acknowledgementsStand) {
    List<OpenWindow> ended;
    synchronized (windows) {
      ended = openWindows();
      windows.clear();
    }
    try {
      if (acknowledgementsStand && unsaved.isEmpty()) {
        ended.forEach(window -> store.removeWindow(window.id));
      }
    } catch (LedgerException e) {
      LOG.debug("A window stays in the ledger until it is pruned.", e);
    }
  }

  private List<OpenWindow> openWindows() {
    synchronized (windows) {
      return windows.values().stream().sorted(Comparator.comparing(it -> it.id)).toList();
    }
  }
}

package dev.triage.delivery;

import dev.triage.config.PartnerConfig;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.KeyUseStore;
import dev.triage.ledger.KeyUseStore.Uses;
import dev.triage.ledger.LedgerException;
import dev.triage.model.KeyUses;
import dev.triage.model.KeyUses.Window;
import dev.triage.model.RouteShape;
import dev.triage.util.Json;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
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

  /** The messages with unsaved uses, and since when. */
  private final Map<PendingMessage, Long> unsaved = new ConcurrentHashMap<>();

  /** Each version of the routes has partners of its own. Guarded by itself. */
  private final IdentityHashMap<PartnerConfig, OpenWindow> windows = new IdentityHashMap<>();

  private static final class OpenWindow {
    final String id = UUID.randomUUID().toString();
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

  KeyJournal(DeliveryLedger ledger, OutageQueue ledgerOutage, String queue) {
    this.store = ledger.keyUses(queue);
    this.ledgerOutage = ledgerOutage;
  }

  Set<String> messagesWithUses() {
    return store.unsettledMessages();
  }

  /** For a message that may have been tried before this receipt. */
  void recall(PendingMessage held) {
    long arrived = held.message.receivedAt();
    List<Window> cutShort = new ArrayList<>();
    if (held.message.redelivered()) {
      cutShort.addAll(store.windowsAfter(arrived - SLACK_MILLIS));
      openWindows().forEach(open -> cutShort.removeIf(window -> window.id().equals(open.id)));
    }
    held.calls.keyUses().recall(store.of(held.origin.id()), cutShort, arrived);
  }

  /** Before a call. What it returns is to be run if the partner did not act. */
  public Runnable begin(
      PendingMessage held, KeyUses.Attempt call, PartnerConfig partner, FeedPlan plan, long now) {
    OpenWindow window;
    synchronized (windows) {
      window = windows.computeIfAbsent(partner, it -> new OpenWindow(partner, plan, now));
      window.lastCall = now;
    }
    if (!window.announced) {
      announce(window);
    }
    Runnable takeBack = held.calls.keyUses().begin(call, now);
    unsaved.putIfAbsent(held, now);
    return () -> {
      takeBack.run();
      unsaved.putIfAbsent(held, now);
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

  void settled(PendingMessage held) {
    unsaved.remove(held);
  }

  /** Before a message is dead-lettered, since its replay needs its uses. */
  void save(PendingMessage held) {
    if (!held.calls.keyUses().unsaved().isEmpty()) {
      save(List.of(held));
    }
  }

  private void save(List<PendingMessage> messages) {
    if (messages.isEmpty()) {
      return;
    }
    List<Uses> rows = new ArrayList<>();
    for (PendingMessage held : messages) {
      held.calls.markRecorded();
      rows.add(new Uses(held.origin.id(), held.origin.messageId(), held.calls.keyUses().unsaved()));
    }
    store.save(rows);
    for (int i = 0; i < rows.size(); i++) {
      Uses written = rows.get(i);
      PendingMessage held = messages.get(i);
      held.calls.keyUses().saved(written.uses());
      unsaved.computeIfPresent(
          held, (it, since) -> it.calls.keyUses().unsaved().isEmpty() ? null : since);
    }
  }

  /** Once a second. */
  synchronized void tick(long now) {
    save(
        unsaved.entrySet().stream()
            .filter(message -> now - message.getValue() >= SAVED_AFTER_MILLIS)
            .map(Map.Entry::getKey)
            .toList());
    for (OpenWindow window : openWindows()) {
      if (closeIfQuiet(window, now)) {
        store.removeWindow(window.id);
      } else {
        store.save(window.at(now));
      }
    }
  }

  private boolean closeIfQuiet(OpenWindow window, long now) {
    synchronized (windows) {
      return now - window.lastCall > OPEN_MILLIS && windows.values().remove(window);
    }
  }

  /** When the calls of a link have ended. */
  synchronized void saveAll() {
    try {
      save(List.copyOf(unsaved.keySet()));
    } catch (LedgerException e) {
      LOG.debug("The windows stand for the uses that could not be saved.", e);
    }
  }

  /**
   * The link has ended. If acknowledgements or uses may be lost, its windows stay in the ledger.
   */
  synchronized void unlinked(boolean acknowledgementsStand) {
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
      return List.copyOf(windows.values());
    }
  }
}

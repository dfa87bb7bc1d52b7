package dev.triage.gate;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.PauseStore;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which partners and feeds are paused. A pause takes hold in memory at once, even with the ledger
 * unavailable; the ledger carries it over restarts and to other instances.
 */
public final class Pauses {
  private static final Logger LOG = LoggerFactory.getLogger(Pauses.class);

  private static final String PARTNER = "partner:";
  private static final int LONGEST_REASON = 5_000;

  private final PauseStore store;
  private final Clock clock;
  private final Object talkingToLedger = new Object();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final Map<String, Pause> unsaved = new HashMap<>();
  private List<Pause> saved;
  private volatile Map<String, Pause> open = Map.of();

  public Pauses(PauseStore store, Clock clock) {
    this.clock = clock;
    this.store = store;
    this.saved = store.all();
    publish();
  }

  /** For a partner, or by the name of its gate, a tenant. */
  public static String ofPartner(String name) {
    return PARTNER + name;
  }

  public static String ofFeed(String name) {
    return "feed:" + name;
  }

  /** The listener runs after each change, one at a time, and must not block. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  public @Nullable Pause find(String name) {
    return open.get(name);
  }

  /** The pause of a partner or a tenant itself. Thousands are asked about each second. */
  public @Nullable Pause findOfGate(String gate) {
    return open.isEmpty() ? null : open.get(ofPartner(gate));
  }

  /** The names of the partners and tenants that have a pause of their own. */
  List<String> pausedGates() {
    return open.keySet().stream()
        .filter(name -> name.startsWith(PARTNER))
        .map(name -> name.substring(PARTNER.length()))
        .toList();
  }

  /** False if the name was paused already. The credential is null if an operator pauses. */
  public boolean begin(String name, String why, int status, @Nullable String credential) {
    boolean began = hold(name, why, status, credential);
    if (began) {
      save(name);
    }
    return began;
  }

  /** The first half of {@link #begin}, which does not wait for the ledger. */
  public synchronized boolean hold(
      String name, String why, int status, @Nullable String credential) {
    if (open.containsKey(name)) {
      return false;
    }
    unsaved.put(name, new Pause(name, clock.millis(), null, why, status, credential));
    publish();
    return true;
  }

  public void save(String name) {
    try {
      refresh();
    } catch (LedgerException e) {
      LOG.warn(
          "The pause of {} holds, and is saved when the ledger is back: {}", name, e.getMessage());
    }
  }

  /**
   * An operator pauses what is paused. An earlier operator's reason is kept after this one. A pause
   * for a credential becomes the operator's, or a new credential would end it.
   */
  public void renew(String name, String why) {
    synchronized (talkingToLedger) {
      refresh();
      Pause pause = open.get(name);
      if (pause == null) {
        begin(name, why, 0, null);
      } else if (!pause.why().contains(why)) {
        String all = pause.credential() == null ? why + " " + pause.why() : why;
        store.takeOver(name, Text.cut(all, LONGEST_REASON));
        refresh();
      }
    }
  }

  /** False if the name was not paused. */
  public boolean end(String name) {
    return !end(List.of(name)).isEmpty();
  }

  /** Returns those of the names that were paused. */
  public List<String> end(List<String> names) {
    synchronized (talkingToLedger) {
      refresh();
      List<String> paused = names.stream().filter(open::containsKey).toList();
      if (!paused.isEmpty()) {
        paused.forEach(name -> store.end(name, clock.millis()));
        refresh();
      }
      return paused;
    }
  }

  /** Saves what is unsaved, and learns what other instances have done. */
  public void refresh() {
    synchronized (talkingToLedger) {
      List<Pause> saving;
      synchronized (this) {
        saving = List.copyOf(unsaved.values());
      }
      saving.forEach(store::begin);
      List<Pause> all = store.all();
      synchronized (this) {
        unsaved.values().removeAll(saving);
        saved = all;
        publish();
      }
    }
  }

  private synchronized void publish() {
    Map<String, Pause> now = new HashMap<>(unsaved);
    saved.stream().filter(pause -> pause.endedAt() == null).forEach(p -> now.put(p.name(), p));
    if (!now.equals(open)) {
      open = now;
      listeners.forEach(Runnable::run);
    }
  }

  /** For how many milliseconds between two times any of the names was paused. */
  public synchronized long pausedBetween(List<String> names, long from, long to) {
    List<Pause> all = new ArrayList<>(saved);
    all.addAll(unsaved.values());
    long total = 0;
    long countedUpTo = from;
    for (Pause pause : all) {
      long end = pause.endedAt() == null ? to : Math.min(to, pause.endedAt());
      long begin = Math.max(countedUpTo, pause.beganAt());
      if (names.contains(pause.name()) && end > begin) {
        total += end - begin;
        countedUpTo = end;
      }
    }
    return total;
  }
}

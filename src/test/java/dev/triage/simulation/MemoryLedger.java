package dev.triage.simulation;

import dev.triage.ledger.AttemptStore;
import dev.triage.ledger.Audit;
import dev.triage.ledger.CallStore;
import dev.triage.ledger.ConsumerStore;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.ledger.KeyUseStore;
import dev.triage.ledger.LedgerSession;
import dev.triage.ledger.OwnerBeats;
import dev.triage.ledger.PauseStore;
import dev.triage.model.KeyUses.Use;
import dev.triage.model.KeyUses.Window;
import dev.triage.simulation.Tables.AttemptKey;
import dev.triage.simulation.Tables.Timed;
import dev.triage.simulation.Tables.UseKey;
import dev.triage.simulation.Tables.UseRow;
import dev.triage.simulation.Tables.WindowRow;
import dev.triage.util.Clock;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One process's view of a ledger in memory. MemoryLedgerTest compares it with SQLite. */
final class MemoryLedger implements DeliveryLedger {
  final Tables tables;
  final Clock clock;
  final LedgerConnection connection;

  MemoryLedger(Tables tables, Clock clock, LedgerConnection connection) {
    this.tables = tables;
    this.clock = clock;
    this.connection = connection;
  }

  <T> T compute(String what, boolean mayBlock, Supplier<T> change) {
    return connection.write(
        what,
        mayBlock,
        () -> {
          tables.changes++;
          return change.get();
        });
  }

  void write(String what, boolean mayBlock, Runnable change) {
    compute(
        what,
        mayBlock,
        () -> {
          change.run();
          return true;
        });
  }

  void housekeep(String what, Supplier<?> change) {
    connection.write(what, false, change);
  }

  @Override
  public AttemptStore attempts() {
    return new Attempts();
  }

  @Override
  public CallStore calls() {
    return new MemoryCallStore(this);
  }

  @Override
  public KeyUseStore keyUses(String queue) {
    return new KeyUseRows(queue);
  }

  @Override
  public PauseStore pauses() {
    return new PauseRows();
  }

  @Override
  public OwnerBeats ownerBeats() {
    return new OwnerBeats() {
      @Override
      public void raise(String queue) {
        housekeep("raise the owner's beat", () -> tables.beats.merge(queue, 1L, Long::sum));
      }

      @Override
      public long of(String queue) {
        return connection.read(
            "the owner's beat", false, () -> tables.beats.getOrDefault(queue, 0L));
      }
    };
  }

  @Override
  public ConsumerStore consumers(String queue) {
    return new ConsumerRows(queue);
  }

  @Override
  public Audit audit() {
    return (actor, action, subject) -> write("add to the audit log", false, () -> {});
  }

  /** Only queue scans read the doubts, and they are not simulated. */
  @Override
  public void doubtIndexOf(String deadLetterQueue) {}

  @Override
  public boolean isShared() {
    return tables.shared;
  }

  /** This ledger never goes back in time, so its id stays. */
  @Override
  public LedgerSession openSession() {
    return new LedgerSession(() -> "ledger" + tables.generation, session -> {});
  }

  @Override
  public String progress() {
    return Long.toString(tables.changes);
  }

  @Override
  public boolean hasReached(String progress) {
    return connection.read("its progress", false, () -> Long.parseLong(progress) <= tables.changes);
  }

  /** {@link #progress} counts the changes of all processes already. */
  @Override
  public void catchUp() {}

  private final class Attempts implements AttemptStore {
    @Override
    public void save(String queue, String messageId, String step, String progress) {
      AttemptKey key = new AttemptKey(queue, messageId, step);
      write(
          "save an attempt of " + messageId,
          true,
          () -> tables.attempts.put(key, new Timed<>(progress, clock.millis())));
    }

    @Override
    public Map<String, String> of(String queue, String messageId) {
      return connection.read(
          "the attempts of " + messageId,
          true,
          () -> {
            Map<String, String> steps = new HashMap<>();
            tables.attempts.forEach(
                (key, attempt) -> {
                  if (key.queue().equals(queue) && key.messageId().equals(messageId)) {
                    steps.put(key.step(), attempt.row());
                  }
                });
            return steps;
          });
    }

    @Override
    public void forEachMessageOn(String queue, Consumer<String> action) {
      connection
          .read(
              "the messages with attempts",
              false,
              () ->
                  tables.attempts.keySet().stream()
                      .filter(key -> key.queue().equals(queue))
                      .map(AttemptKey::messageId)
                      .collect(Collectors.toSet()))
          .forEach(action);
    }

    @Override
    public void forget(String queue, Collection<String> messageIds) {
      write(
          "forget the attempts of " + messageIds,
          false,
          () ->
              tables
                  .attempts
                  .keySet()
                  .removeIf(
                      key -> key.queue().equals(queue) && messageIds.contains(key.messageId())));
    }

    @Override
    public void prune(long untouchedSince) {
      housekeep(
          "prune attempts",
          () -> tables.attempts.values().removeIf(row -> row.time() < untouchedSince));
    }
  }

  private final class KeyUseRows implements KeyUseStore {
    private final String queue;

    KeyUseRows(String queue) {
      this.queue = queue;
    }

    @Override
    public void save(Collection<Uses> messages) {
      long until = clock.millis() + CallStore.KEPT_UNSETTLED.toMillis();
      write(
          "save key uses",
          false,
          () -> {
            for (Uses message : messages) {
              for (Use use : message.uses()) {
                UseKey key = new UseKey(message.letterId(), use.step(), use.signature());
                Timed<UseRow> before = tables.keyUses.get(key);
                String first = before == null ? queue : before.row().queue();
                tables.keyUses.put(
                    key, new Timed<>(new UseRow(first, message.messageId(), use), until));
              }
            }
          });
    }

    @Override
    public List<Use> of(String letterId) {
      return connection.read(
          "key uses",
          false,
          () ->
              tables.keyUses.entrySet().stream()
                  .filter(entry -> entry.getKey().letterId().equals(letterId))
                  .map(entry -> entry.getValue().row().use())
                  .toList());
    }

    @Override
    public void forEachUnsettledMessage(Consumer<String> action) {
      long soon = clock.millis() + CallStore.KEPT_ONCE_SETTLED.toMillis();
      connection
          .read(
              "the messages with key uses",
              false,
              () ->
                  tables.keyUses.values().stream()
                      .filter(use -> use.time() > soon && use.row().queue().equals(queue))
                      .map(use -> use.row().messageId())
                      .collect(Collectors.toSet()))
          .forEach(action);
    }

    @Override
    public void save(Window window) {
      write(
          "save a key window",
          false,
          () ->
              tables.windows.merge(window.id(), new WindowRow(queue, window), this::withNewTimes));
    }

    private WindowRow withNewTimes(WindowRow before, WindowRow now) {
      Window was = before.window();
      return new WindowRow(
          before.queue(),
          new Window(
              was.id(), was.partner(), now.window().since(), now.window().until(), was.steps()));
    }

    @Override
    public void removeWindow(String id) {
      write("remove a key window", false, () -> tables.windows.remove(id));
    }

    @Override
    public List<Window> windowsAfter(long time) {
      return connection.read(
          "key windows",
          false,
          () ->
              tables.windows.values().stream()
                  .filter(row -> row.queue().equals(queue) && row.window().until() >= time)
                  .map(WindowRow::window)
                  .toList());
    }
  }

  private final class PauseRows implements PauseStore {
    @Override
    public void begin(Pause pause) {
      write(
          "begin the pause of " + pause.name(),
          false,
          () -> {
            if (!tables.isPaused(pause.name())) {
              tables.pauses.add(pause);
              tables.pauses.sort(Comparator.comparingLong(Pause::beganAt));
            }
          });
    }

    @Override
    public void end(String name, long now) {
      write(
          "end the pause of " + name,
          false,
          () ->
              tables.pauses.replaceAll(
                  p ->
                      isOpen(p, name)
                          ? new Pause(name, p.beganAt(), now, p.why(), p.status(), p.credential())
                          : p));
    }

    @Override
    public void takeOver(String name, String why) {
      write(
          "take over the pause of " + name,
          false,
          () ->
              tables.pauses.replaceAll(
                  p -> isOpen(p, name) ? new Pause(name, p.beganAt(), null, why, 0, null) : p));
    }

    private boolean isOpen(Pause pause, String name) {
      return pause.name().equals(name) && pause.endedAt() == null;
    }

    @Override
    public List<Pause> all() {
      return connection.read("pauses", false, () -> List.copyOf(tables.pauses));
    }

    @Override
    public void prune(long endedBefore) {
      housekeep(
          "prune pauses",
          () -> tables.pauses.removeIf(p -> p.endedAt() != null && p.endedAt() < endedBefore));
    }
  }

  private final class ConsumerRows implements ConsumerStore {
    private final String queue;

    ConsumerRows(String queue) {
      this.queue = queue;
    }

    @Override
    public void enter(Role role) {
      var row = new Timed<>(new Tables.ConsumerRow(queue, role), clock.millis());
      housekeep("enter " + queue + " as " + role, () -> tables.consumers.put(this, row));
    }

    @Override
    public void renew() {
      housekeep(
          "stay at " + queue,
          () ->
              tables.consumers.computeIfPresent(
                  this, (key, was) -> new Timed<>(was.row(), clock.millis())));
    }

    @Override
    public void leave() {
      housekeep("leave " + queue, () -> tables.consumers.remove(this));
    }

    @Override
    public boolean hasOther(Role role) {
      var wanted = new Tables.ConsumerRow(queue, role);
      return connection.read(
          "the consumers of " + queue,
          false,
          () ->
              tables.consumers.entrySet().stream()
                  .filter(it -> !it.getKey().equals(this) && it.getValue().row().equals(wanted))
                  .anyMatch(it -> it.getValue().time() >= clock.millis() - LASTS.toMillis()));
    }
  }
}

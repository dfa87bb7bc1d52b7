package dev.triage.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.SuppliedClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The history's storage on SQLite, with a clock that the test moves. */
class HistoryTest {
  static final long HOUR = 3_600_000;
  private static final Config.History DEFAULT =
      new Config.History(true, Duration.ofDays(7), 1L << 30, false);

  /** A process, which is killed if the test leaves it alone. */
  record Instance(EventBuffer buffer, DeliveryHistory history) {}

  @TempDir Path folder;
  final Secrets secrets = new Secrets();
  long now = 1_800_000_000_000L;
  String url;
  private final List<Instance> instances = new ArrayList<>();
  private final Random random = new Random(1);

  @BeforeEach
  void chooseDatabase() {
    url = Ledger.urlIn(folder);
  }

  String historyUrl() {
    return "jdbc:sqlite:" + folder.resolve("ledger-history.db");
  }

  @AfterEach
  void stopAll() {
    instances.forEach(it -> it.history.close());
  }

  Instance start() {
    return start(DEFAULT, 64 << 20);
  }

  Instance start(Config.History settings, long bufferBytes) {
    EventBuffer buffer = new EventBuffer(bufferBytes);
    var history = new DeliveryHistory(url, buffer, settings, secrets, new SuppliedClock(() -> now));
    history.flush();
    instances.add(new Instance(buffer, history));
    return instances.get(instances.size() - 1);
  }

  void stop(Instance instance) {
    instances.remove(instance);
    instance.history.close();
  }

  void execute(String sql) {
    Jdbi.create(historyUrl()).useHandle(db -> db.execute(sql));
  }

  long number(String sql) {
    return Jdbi.create(historyUrl()).withHandle(db -> db.select(sql).mapTo(Long.class).one());
  }

  private static Event.Subject subject(String id, String key, int replay) {
    return new Event.Subject(id, "orders", key, "c-" + id, replay);
  }

  private Event attempt(Event.Subject subject, int status) {
    String bucket = status == 200 ? "" : "transient";
    return new Event.Attempted(subject, now, 7, "shop/acme", "POST", status, bucket, "");
  }

  private Event outcome(Event.Subject subject, Outcome outcome) {
    return new Event.Settled(subject, now, outcome, "", "", null);
  }

  void deliver(Instance on, String id, String key) {
    Event.Subject subject = subject(id, key, 0);
    on.buffer.add(attempt(subject, 200));
    on.buffer.add(outcome(subject, Outcome.DELIVERED));
  }

  static Page all(Instance on) {
    return on.history.find(new Query(null, null, null, null, 0, Long.MAX_VALUE, true, null, 1_000));
  }

  private static List<Entry> search(Instance on, String text, boolean unsettled) {
    var query = new Query(null, null, null, text, 0, Long.MAX_VALUE, unsettled, null, 50);
    return on.history.find(query).entries();
  }

  @Test
  void attemptsBeforeARestartOnAnotherInstanceAndBeforeAReplayBelongToOneMessage() {
    Instance first = start();
    first.buffer.add(attempt(subject("m", "42", 0), 503));
    assertThat(search(first, "42", false)).isEmpty();
    assertThat(search(first, "42", true)).singleElement().returns(null, Entry::outcome);
    stop(first);
    now += 2 * HOUR;
    Instance second = start();
    second.buffer.add(attempt(subject("m", "42", 0), 400));
    second.buffer.add(outcome(subject("m", "42", 0), Outcome.DEAD_LETTERED));
    stop(second);
    now -= 5_000; // The next one's clock is behind, and an edit has changed the key.
    Instance third = start();
    third.buffer.add(attempt(subject("m", "43", 1), 200));
    third.buffer.add(outcome(subject("m", "43", 1), Outcome.DELIVERED));

    for (String name : List.of("42", "43", "m", "c-m")) {
      Entry entry = search(third, name, false).get(0);
      assertThat(entry.attempts()).extracting(Entry.Attempt::status).containsExactly(503, 400, 200);
      assertThat(entry.outcome()).isEqualTo(Outcome.DELIVERED);
      assertThat(entry.key()).isEqualTo("43");
    }
    assertThat(all(third).entries()).hasSize(1);
    assertThat(all(third).gaps()).isEmpty();
  }

  @Test
  void aWholeNameIsFoundAloneAndAPartOnlyIfNoMessageHasItWhole() {
    Instance on = start();
    // "Aa" and "BB" have the same hash.
    List.of("142", "42", "Order-7", "Aa", "BB", "%_'\0\uD800")
        .forEach(
            key -> {
              now++;
              deliver(on, "m" + now % 10, key);
            });

    assertThat(search(on, "42", false)).extracting(Entry::key).containsExactly("42");
    assertThat(search(on, "order-", false)).extracting(Entry::key).containsExactly("Order-7");
    assertThat(search(on, "Aa", false)).extracting(Entry::key).containsExactly("Aa");
    assertThat(search(on, "%", false)).extracting(Entry::key).containsExactly("%_'\0\uD800");
    secrets.add("Order-7");
    assertThat(search(on, "order-", false)).extracting(Entry::key).containsExactly("***");
  }

  @Test
  void pagesListEveryMatchOnceAndLatestFirstThroughSegmentsOfTwoInstances() {
    List<Instance> both = List.of(start(), start());
    List<Event> events = new ArrayList<>();
    long began = now;
    for (int i = 0; i < 300; i++) {
      now += random.nextInt(3) == 0 ? 0 : random.nextInt(120_000);
      int n = random.nextInt(60);
      var subject = new Event.Subject("m" + n, "feed" + n % 2, "key" + n % 5, "c" + n, 0);
      events.add(i % 3 == 0 ? outcome(subject, Outcome.DELIVERED) : attempt(subject, 503));
      Instance on = both.get(random.nextInt(2));
      on.buffer.add(events.get(i));
      if (i % 10 == 0) {
        on.history.flush();
      }
    }
    both.forEach(it -> it.history.flush());
    assertThat(number("SELECT COUNT(*) FROM history_segments WHERE buckets > 0")).isGreaterThan(2);

    assertPages(both.get(0), events, null, null, null, 0, Long.MAX_VALUE);
    assertPages(both.get(0), events, "key3", null, null, 0, Long.MAX_VALUE);
    assertPages(both.get(1), events, null, "feed1", null, began + HOUR, began + 2 * HOUR);
    assertPages(both.get(1), events, null, null, "C1", 0, Long.MAX_VALUE);
  }

  private void assertPages(
      Instance on,
      List<Event> events,
      String key,
      String feed,
      String part,
      long since,
      long until) {
    List<String> expected =
        events.stream()
            .filter(it -> it.at() >= since && it.at() <= until)
            .sorted(
                Comparator.comparingLong(Event::at)
                    .thenComparing(it -> it.subject().id())
                    .reversed())
            .map(Event::subject)
            .filter(it -> key == null || key.equals(it.key()))
            .filter(it -> feed == null || feed.equals(it.feed()))
            .filter(
                it -> part == null || it.correlationId().toUpperCase(Locale.ROOT).contains(part))
            .map(Event.Subject::id)
            .distinct()
            .toList();
    for (int mostRead : List.of(10, 1_000_000)) {
      List<Entry> found = new ArrayList<>();
      String next = null;
      do {
        var query = new Query(key, null, feed, part, since, until, true, next, 7);
        Page page = on.history.find(query, mostRead);
        found.addAll(page.entries());
        next = page.next();
      } while (next != null);
      assertThat(found).extracting(Entry::id).isNotEmpty().isEqualTo(expected);
      for (Entry entry : found) {
        assertThat(entry.attempts().size() + entry.outcomes().size())
            .isEqualTo(events.stream().filter(it -> it.subject().id().equals(entry.id())).count());
      }
    }
  }

  @Test
  void aMessageShowsItsLatestThousandAttemptsAndCountsTheRest() {
    Instance on = start();
    for (int i = 0; i < 2_500; i++) {
      now++;
      on.buffer.add(attempt(subject("m", "42", 0), 200));
    }

    Entry entry = all(on).entries().get(0);

    assertThat(entry.earlierAttempts()).isEqualTo(1_500);
    assertThat(entry.attempts()).hasSize(1_000).first().returns(now - 999, Entry.Attempt::at);
  }

  @Test
  void whatIsTooOldIsHiddenAtOnceAndThenDeletedEvenWhileTheHistoryIsOff() {
    Instance on = start();
    deliver(on, "old", "1");
    now += HOUR / 2;
    deliver(on, "new", "2");
    on.history.flush();

    now += 7 * 24 * HOUR - 1;
    assertThat(all(on).entries()).extracting(Entry::id).containsExactly("new");
    on.history.configure(new Config.History(false, DEFAULT.keep(), DEFAULT.maxBytes(), false));
    long turnedOff = now;
    now += HOUR;

    assertThat(all(on).oldestAt()).isNull();
    assertThat(all(on).gaps()).containsExactly(new Gap(turnedOff, now, Gap.Cause.OFF));
    for (String table : List.of("segments", "blocks", "index")) {
      assertThat(number("SELECT COUNT(*) FROM history_" + table)).isZero();
    }
  }

  @Test
  void beyondItsSizeTheOldestGo() throws Exception {
    Instance on = start(new Config.History(true, DEFAULT.keep(), 1 << 20, false), 64 << 20);
    for (int n = 0; n < 3_000; n++) {
      now++;
      byte[] noise = new byte[600];
      random.nextBytes(noise);
      deliver(on, "m" + n, Base64.getEncoder().encodeToString(noise));
    }

    assertThat(search(on, "m2999", false)).hasSize(1);
    assertThat(search(on, "c-m0", false)).isEmpty();
    assertThat(number("SELECT SUM(LENGTH(events)) FROM history_blocks"))
        .isBetween(400_000L, 1L << 20);
    assertThat(all(on).gaps()).isEmpty();
    stop(on);
    assertThat(folder.resolve("ledger-history.db").toFile().length()).isLessThan(1_200_000);
  }

  @Test
  void itLeavesTheLastOfADiskToTheLedgerAndTheBroker() {
    HistoryDatabase.requireRoom("h.db", 256 << 20, 100L << 30);
    HistoryDatabase.requireRoom("h.db", 32 << 20, 64 << 20);
    assertThatThrownBy(() -> HistoryDatabase.requireRoom("h.db", 255 << 20, 100L << 30))
        .hasMessage("The disk of h.db has less than 256 MB free");
  }

  @Test
  void aKillLeavesAGapFromTheLastWriteToTheNextStart() {
    Instance killed = start();
    now += 1_000;
    deliver(killed, "written", "1");
    killed.history.flush();
    long lastWrite = now;
    now += 300;
    deliver(killed, "lost", "2");
    now += 3_000;
    Instance next = start();
    long restarted = now;
    now += HOUR;

    assertThat(all(next).entries()).extracting(Entry::id).containsExactly("written");
    assertThat(all(next).gaps()).containsExactly(new Gap(lastWrite, restarted, Gap.Cause.STOPPED));
    var later = new Query(null, null, null, null, restarted + 1, now, true, null, 1);
    assertThat(next.history.find(later).gaps()).isEmpty();
  }

  @Test
  void anOutageLosesNothingThatFitsTheBufferAndLeavesAGapForTheRest() {
    Instance on = start(DEFAULT, 1_000);
    long began = now;
    execute("ALTER TABLE history_blocks RENAME TO away");
    now += 1_000;
    deliver(on, "retried", "1");
    on.history.flush();
    for (String id : List.of("a", "b", "c", "d", "e")) {
      now += 1_000;
      deliver(on, id, "2");
    }
    execute("ALTER TABLE away RENAME TO history_blocks");
    assertThat(all(on).problem()).contains("history_blocks");
    assertThat(all(on).gaps()).containsExactly(new Gap(began, null, Gap.Cause.UNAVAILABLE));

    on.history.flush();

    assertThat(all(on).problem()).isNull();
    assertThat(all(on).entries())
        .allSatisfy(it -> assertThat(it.attempts()).hasSize(1))
        .extracting(Entry::id)
        .containsExactly("d", "c", "b", "a", "retried");
    assertThat(all(on).gaps()).containsExactly(new Gap(now - 1_000, now, Gap.Cause.OVERFLOW));
  }

  @Test
  void aFailureRaisesAnAlertOnceItHasLastedWhileTheLedgerWorks() {
    Instance on = start();
    execute("ALTER TABLE history_blocks RENAME TO away");
    deliver(on, "waiting", "1");
    on.history.flush();
    now += HOUR;
    assertThat(on.history.conditions(true)).isEmpty();
    now += 29_000;
    assertThat(on.history.conditions(false)).isEmpty();

    now += 1_000;
    assertThat(on.history.conditions(false))
        .singleElement()
        .satisfies(it -> assertThat(it.reason()).isEqualTo("cannot-write-history"))
        .satisfies(it -> assertThat(it.text()).contains("history_blocks"));

    execute("ALTER TABLE away RENAME TO history_blocks");
    on.history.flush();
    assertThat(on.history.conditions(false)).isEmpty();
  }

  @Test
  void aWriteThatFailedAfterItsCommitMayBeMadeAgainEvenOnceItsIndexIsSorted() {
    Instance on = start();
    Block block = Block.of(0, List.of(attempt(subject("m", "42", 0), 200)));
    Segment segment = Segment.begin().with(block);
    try (HistoryDatabase database = new HistoryDatabase(url)) {
      for (int i = 0; i < 2; i++) {
        database.write(db -> SegmentTables.append(db, "other", segment, List.of(block)));
        database.write(db -> SegmentTables.sortIndex(db, segment.id()));
      }
    }

    assertThat(search(on, "42", true).get(0).attempts()).hasSize(1);
  }
}

package dev.triage.ledger.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.sql.AuditTrail.Entry;
import dev.triage.ledger.sql.AuditTrail.Filter;
import dev.triage.ledger.sql.AuditTrail.Message;
import dev.triage.ledger.sql.AuditTrail.Outcome;
import dev.triage.model.MessageKeys;
import dev.triage.testing.SuppliedClock;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.RandomStringUtils;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTrailTest {
  private static final Actor ANA = new Actor("ana", "100% Sure", "token", "ana");

  @TempDir Path folder;
  private Ledger ledger;
  private AuditTrail trail;

  String ledgerUrl() {
    return Ledger.urlIn(folder);
  }

  private void open(String url) {
    ledger = Ledger.open(url, new SuppliedClock(() -> 5_000));
    trail = ledger.audit();
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  private List<String> actions(Filter filter) {
    return trail.find(filter, 0, 10).stream().map(Entry::action).toList();
  }

  private static Filter search(String text, boolean hideSearches) {
    return new Filter(null, null, null, null, 0, 0, text, hideSearches);
  }

  private static Filter key(String key) {
    return new Filter(key, null, null, null, 0, 0, null, false);
  }

  @Test
  void onlyTriagesOwnOldEntriesArePruned() {
    open(ledgerUrl());
    trail.add(Actor.triage("Its credential changed."), "resume", "partner:shop");
    trail.add(new Actor("triage", "a name that is only claimed"), "pause", "feed:a");
    trail.add(ANA, "send", "1 message");

    trail.pruneAutomatic(5_000);
    assertThat(trail.latest(10)).hasSize(3);
    trail.pruneAutomatic(5_001);
    assertThat(trail.latest(10)).extracting(Entry::action).containsExactly("send", "pause");
  }

  @Test
  void entriesOfEarlierVersionsAndOfThisOneAreFoundAndPaged() {
    String url = ledgerUrl();
    Flyway.configure()
        .dataSource(url, null, null)
        .locations("classpath:ledger")
        .target("5")
        .load()
        .migrate();
    Jdbi.create(url)
        .useHandle(
            db ->
                db.execute(
                    "INSERT INTO audit VALUES (1, 'bob', 'pause', 'feed:a', ''), (2, 'bob', 'skip', 'x', '')"));
    open(url);
    String longKey = RandomStringUtils.insecure().nextAlphanumeric(10_000);
    trail.begin("job", ANA, "replay", "2 dead letters: --search zebra");
    trail.link("job", new Message("m1", "42", "c-1"));
    trail.link("job", new Message("m2", longKey, ""));
    trail.link(trail.add(ANA, "send", "1 message", Outcome.DONE, ""), new Message("", "420", ""));
    trail.link("job", new Message("m3", MessageKeys.WHOLE_QUEUE, ""));
    trail.end("job", Outcome.INCOMPLETE, "Cancelled.");

    assertThat(trail.latest(10))
        .extracting(Entry::action, Entry::outcome, Entry::verifiedBy, Entry::key, Entry::keyCount)
        .containsExactly(
            tuple("send", "done", "token", "420", 1L),
            tuple("replay", "incomplete", "token", null, 2L),
            tuple("skip", "unknown", "", null, 0L),
            tuple("pause", "done", "", null, 0L));
    assertThat(trail.find(search(null, false), 1, 2))
        .map(Entry::action)
        .containsExactly("replay", "skip");
    assertThat(List.of(key("42"), key(longKey), search("c-1", true), search("ZEBRA", false)))
        .map(this::actions)
        .containsOnly(List.of("replay"));
    assertThat(actions(search("0% s", false))).containsExactly("send", "replay");
    assertThat(List.of(search("zebra", true), search("_", false))).flatMap(this::actions).isEmpty();
    assertThat(trail.find(search("m1", true), 0, 1).get(0).subject()).endsWith("--search (hidden)");
    assertThat(actions(new Filter(null, "bob", "skip", Outcome.UNKNOWN, 2, 2, null, false)))
        .containsExactly("skip");
  }

  @Test
  void whatIsDoneWhileTheLedgerFailsIsRecordedInOrderWhenItIsBack() {
    open(ledgerUrl());
    ledger.write(db -> db.execute("ALTER TABLE audit RENAME TO gone"));
    trail.begin("job", ANA, "discard", "all");
    trail.end("job", Outcome.NOT_DONE, "It failed.");
    trail.add(ANA, "pause", "feed:a");
    trail.flush();
    ledger.write(db -> db.execute("ALTER TABLE gone RENAME TO audit"));

    trail.flush();

    assertThat(trail.latest(10))
        .extracting(Entry::action, Entry::outcome)
        .containsExactly(tuple("pause", "done"), tuple("discard", "not-done"));
  }
}

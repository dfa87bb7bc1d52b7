package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Postgres;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's ActiveMQ with its default settings, and a PostgreSQL ledger. */
@Tag("system")
class OnRealServersTest {
  private static BrokerProcess broker;
  private static Postgres postgres;

  @BeforeAll
  static void start(@TempDir Path folder) {
    broker = BrokerProcess.debian(folder).start();
    postgres = Postgres.start();
  }

  @AfterAll
  static void stop() {
    postgres.close();
    broker.close();
  }

  @Test
  void aDeepQueueIsRebuiltAndReplayedInOrder() throws Exception {
    try (DeadLetterFixture fixture =
        new DeadLetterFixture(broker.url(), postgres.newDatabase("first"), "deep")) {
      List<ActiveMQMessage> messages = fixture.numbered(1200);
      Collections.shuffle(messages, new Random(5));
      for (ActiveMQMessage message : messages) {
        fixture.reject(message, null);
      }
    }
    try (DeadLetterFixture fixture =
        new DeadLetterFixture(broker.url(), postgres.newDatabase("second"), "deep")) {
      await().atMost(Duration.ofMinutes(1)).until(() -> fixture.listed().size() == 1200);
      assertThat(fixture.admin.catalogue().groups(Selection.ALL, 0, 200).groups()).hasSize(1);

      await().until(() -> !fixture.admin.catalogue().page(Selection.ALL, 0, 0).syncing());
      List<String> late = fixture.listed().subList(700, 1200);
      String nearHead = fixture.queued().stream().filter(late::contains).findFirst().orElseThrow();
      Job discard =
          fixture.admin.recovery().discard(Selection.of(List.of(nearHead)), DeadLetterFixture.ANA);
      assertThat(DeadLetterFixture.finish(discard).counts().read).isLessThan(200);

      Selection most =
          new Selection(List.of(), "deep", "", "rejected", "", 1, 0, 0, "", "", "SUCH", 700);
      fixture.replay(most, DeadLetterFixture.FORCED);

      assertThat(DeadLetterFixture.texts(fixture.take("deep", 700)))
          .isEqualTo(ReplayTest.numbers(700));
      assertThat(fixture.queued())
          .hasSize(499)
          .containsExactlyInAnyOrderElementsOf(fixture.listed());
    }
  }

  @Test
  void otherOperatorsWorkWhileOneScans() throws Exception {
    String ledger = postgres.newDatabase("busy");
    try (DeadLetterFixture one = new DeadLetterFixture(broker.url(), ledger, "busy");
        DeadLetterFixture other = new DeadLetterFixture(broker.url(), ledger, "busy")) {
      DeepQueueTest.assertThatAScanGivesWay(one, other);
    }
  }

  @Test
  void instancesAgreeOnWhatBlocksAReplayAndOnAnEditedKey() throws Exception {
    String ledger = postgres.newDatabase("keys");
    try (DeadLetterFixture owner = new DeadLetterFixture(broker.url(), ledger, "keys");
        DeadLetterFixture other = new DeadLetterFixture(broker.url(), ledger, "keys")) {
      String first = owner.reject(owner.arrive("1"), "k");
      String second = owner.reject(owner.arrive("2"), "k");
      Selection later = Selection.of(List.of(second));
      assertThat(other.admin.catalogue().named("k", 5))
          .extracting(it -> it.id())
          .containsExactly(first, second);
      assertThat(other.admin.catalogue().named("such", 5)).isEmpty();

      assertThat(other.admin.recovery().plan(later, Options.PLAIN).blockedBy())
          .containsExactly(first);
      assertThat(other.admin.reader().show(second, false).warnings().get(0)).contains(first);
      owner.writer.keyBy("keys", "${header.sku}");
      assertThat(other.admin.recovery().plan(later, Options.PLAIN).unsure()).isEqualTo(1);
    }
  }

  @Test
  void oneInstanceReplaysWhatAnotherDeadLetteredAndLearnsHowItEnded() throws Exception {
    String ledger = postgres.newDatabase("shared");
    try (DeadLetterFixture owner = new DeadLetterFixture(broker.url(), ledger, "shared");
        DeadLetterFixture other = new DeadLetterFixture(broker.url(), ledger, "shared")) {
      assertThat(other.admin.counts().alertConditions()).isEmpty();
      String longKey = new BigInteger(40_000, new Random(1)) + "\0";
      String id = owner.reject(owner.arrive("nul \0"), longKey);
      assertThat(other.admin.counts().alertConditions()).hasSize(1);
      assertThat(other.writer.recent("shared")).hasSize(1);

      Options edit = new Options(0, false, false, "new".getBytes(StandardCharsets.UTF_8));
      Job job =
          other
              .admin
              .recovery()
              .replay(Selection.ALL, edit, Duration.ofMinutes(1), DeadLetterFixture.ANA);
      Origin replay = owner.origin(owner.take());
      owner.writer.delivered(owner.origin(owner.arrive("newer")), longKey);
      assertThat(owner.writer.supersededBecause(replay, longKey)).isNotNull();
      owner.writer.delivered(replay, longKey);

      assertThat(DeadLetterFixture.finish(job).state()).hasToString("done");
      assertThat(new SqlDeadLetterIndex(owner.ledger).prune(Long.MAX_VALUE)).isFalse();
      assertThat(owner.admin.reader().show(id, false).edits().get(0).replaced().text())
          .isEqualTo("nul \0");
    }
  }

  @Test
  void oneInstanceSearchesAndCancelsWhatAnotherReplays() throws Exception {
    String ledger = postgres.newDatabase("jobs");
    try (DeadLetterFixture owner = new DeadLetterFixture(broker.url(), ledger, "jobs");
        DeadLetterFixture other = new DeadLetterFixture(broker.url(), ledger, "jobs")) {
      String longer = owner.reject(owner.arrive("one"), "sku-420");
      String exact = owner.reject(owner.arrive("two"), "sku-42");
      String large = owner.reject(owner.arrive("word ".repeat(60_000)), null);
      owner.ledger.write(db -> db.execute("UPDATE letters SET format = 0, order_key = ''"));
      try (DeadLetterFixture upgraded = new DeadLetterFixture(broker.url(), ledger, "jobs")) {
        await().until(() -> !upgraded.admin.catalogue().page(Selection.ALL, 0, 0).syncing());
      }
      var page = other.admin.catalogue().page(DeadLetterFixture.search("sku-42", "", 0), 0, 50);
      assertThat(page.letters()).extracting(it -> it.id()).containsExactly(exact, longer);
      assertThat(page.partlySearched()).isEqualTo(1);

      Options slow = new Options(1 / 3600.0, true, false, null);
      Job job =
          owner.admin.recovery().replay(Selection.ALL, slow, Duration.ZERO, DeadLetterFixture.ANA);
      owner.take();
      Job discard =
          other.admin.recovery().discard(Selection.of(List.of(large)), DeadLetterFixture.ANA);
      assertThat(DeadLetterFixture.finish(discard).state()).hasToString("done");
      assertThat(other.admin.jobs().await(job.id(), 0).state()).hasToString("running");

      other.admin.jobs().cancel(job.id());
      assertThat(other.admin.jobs().await(job.id(), 60_000).message())
          .contains("Cancelled. Replayed 1.");
    }
  }
}

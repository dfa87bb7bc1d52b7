package dev.triage.deadletter;

import static dev.triage.deadletter.DeadLetterFixture.ANA;
import static dev.triage.deadletter.DeadLetterFixture.FORCED;
import static dev.triage.deadletter.DeadLetterFixture.finish;
import static dev.triage.deadletter.DeadLetterFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Job;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class DeepQueueTest extends OnEmbeddedBroker {
  private static final int DEPTH = 1_400;

  @Test
  void aFewDeadLettersAreReachedWithoutReadingTheRest() throws Exception {
    List<String> ids = new ArrayList<>(fixture.fill(DEPTH));
    String body = "long ".repeat(2_000);
    String last = fixture.reject(fixture.arrive(body), null);
    Selection three = Selection.of(List.of(ids.get(1_300), ids.get(5), ids.get(900)));

    assertThat(fixture.admin.reader().show(last, true).original().body().text()).isEqualTo(body);
    List<String> exported = new ArrayList<>();
    fixture.admin.reader().export(three, letter -> exported.add(letter.original().body().text()));
    assertThat(exported).containsExactly("5", "900", "1300");
    assertThat(fixture.replay(three, FORCED).counts().read).isEqualTo(3);
    Job discard = fixture.admin.recovery().discard(Selection.of(List.of(last)), ANA);
    assertThat(finish(discard).counts().read).isEqualTo(1);

    assertThat(texts(fixture.take(fixture.source, 3))).containsExactly("5", "900", "1300");
    ids.removeAll(three.ids());
    assertThat(fixture.sync().message()).contains("Read 1,397 ", "already correct");
    assertThat(fixture.listed()).isEqualTo(ids);
  }

  @Test
  void aWholeScanDecidesWhatALookUpMissedOrTheIndexIsUnsureOf() throws Exception {
    List<String> ids = fixture.fill(DEPTH);
    fixture.take(fixture.dlq, 1);

    Job.Progress done = fixture.replay(Selection.of(List.of(ids.get(0), ids.get(700))), FORCED);

    assertThat(done.message()).contains("Replayed 1.", "No longer on the dead-letter queue: 1");
    assertThat(texts(List.of(fixture.take()))).containsExactly("700");

    // As a kill leaves it. No instance is watching the queue's doubts.
    ((AutoCloseable) fixture.admin.maintenance()).close();
    var twice = fixture.queues.browse(fixture.dlq).get(0);
    fixture.queues.send(fixture.dlq, session -> twice);
    fixture.ledger.deadLetterQueues().doubt(fixture.dlq);
    Selection one = Selection.of(List.of(twice.getStringProperty("triageId")));
    assertThat(fixture.replay(one, FORCED).counts().spare).isEqualTo(1);
    assertThat(fixture.queues.browse(fixture.source)).hasSize(1);
  }

  @Test
  void otherOperatorsWorkWhileOneScans() throws Exception {
    try (DeadLetterFixture other =
        new DeadLetterFixture(broker.url(), Ledger.urlIn(folder), fixture.source)) {
      assertThatAScanGivesWay(fixture, other);
    }
  }

  /** One instance exports all, too slowly to get far until the other has done its work. */
  static void assertThatAScanGivesWay(DeadLetterFixture one, DeadLetterFixture other)
      throws Exception {
    List<String> ids = new ArrayList<>(one.fill(DEPTH));
    List<String> exported = Collections.synchronizedList(new ArrayList<>());
    CompletableFuture<Boolean> othersDone = new CompletableFuture<>();
    FutureTask<Void> export =
        new FutureTask<>(
            () -> {
              one.admin
                  .reader()
                  .export(
                      Selection.ALL,
                      letter -> {
                        exported.add(letter.envelope().id());
                        othersDone
                            .copy()
                            .completeOnTimeout(false, 200, TimeUnit.MILLISECONDS)
                            .join();
                      });
              return null;
            });
    new Thread(export).start();
    try {
      await().until(() -> !exported.isEmpty());

      assertThat(other.listed()).isEqualTo(ids);
      assertThat(
              other.admin.catalogue().page(DeadLetterFixture.search("such", "", 0), 0, 1).total())
          .isEqualTo(DEPTH);
      assertThat(other.admin.reader().show(ids.get(600), true).original().body().text())
          .isEqualTo("600");
      assertThat(other.replayOne(ids.remove(600), FORCED).getBody(String.class)).isEqualTo("600");
      Job discard = other.admin.recovery().discard(Selection.of(List.of(ids.remove(700))), ANA);
      assertThat(finish(discard).counts().discarded).isEqualTo(1);
      assertThat(exported).hasSizeLessThan(600);
    } finally {
      othersDone.complete(true);
    }

    export.get(2, TimeUnit.MINUTES);
    assertThat(exported).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(other.sync().message()).contains("Read 1,398 ", "already correct");
  }
}

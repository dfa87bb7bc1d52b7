package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Catalogue.Group;
import dev.triage.deadletter.recovery.Catalogue.Summary;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.deadletter.recovery.Selection;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.policy.Reason;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.UUID;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Test;

class IndexTest extends OnEmbeddedBroker {
  private List<String> search(String words) {
    Selection selection = new Selection(List.of(), "", "", "", "", 0, 0, words, 0);
    return yard.admin.catalogue().page(selection, 0, 50).letters().stream()
        .map(Summary::id)
        .toList();
  }

  @Test
  void afterTheLedgerIsLostTheListComesBackWholeAndKeyedLettersNeedForce() throws Exception {
    yard.reject(yard.arrive("unordered"), null);
    String keyed = yard.reject(yard.arrive("keyed"), "sku");
    ActiveMQMessage underway =
        yard.replayOne(yard.reject(yard.arrive("replayed"), "other"), Options.PLAIN);
    List<Summary> before = yard.list();

    loseLedger();

    await().until(() -> !yard.admin.catalogue().page(Selection.ALL, 0, 0).syncing());
    assertThat(yard.list())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("standing")
        .isEqualTo(before);
    assertThat(yard.writer.supersededBecause(yard.origin(underway), "other"))
        .contains("no full record");
    Job.Progress done = yard.replay(Selection.ALL, Options.PLAIN);
    assertThat(done.message()).contains("Replayed 1.", "no full record");
    assertThat(DeadLetterFixture.texts(List.of(yard.take()))).containsExactly("unordered");
    assertThat(
            yard.writer.supersededBecause(
                yard.origin(yard.replayOne(keyed, DeadLetterFixture.FORCED)), "sku"))
        .isNull();
  }

  @Test
  void whatOthersPutOnTheQueueIsListedAndKept() throws Exception {
    String ours = yard.reject(yard.arrive("ours"), null);
    yard.sync();
    Message copy = yard.queues.peek(yard.dlq).get(0);
    yard.queues.send(yard.dlq, "by hand", Map.of("triageId", "not one"));
    yard.queues.send(
        yard.dlq,
        session -> {
          ActiveMQMessage expired = (ActiveMQMessage) session.createTextMessage("by the broker");
          expired.setOriginalDestination(new ActiveMQQueue(yard.source));
          return expired;
        });
    yard.queues.send(
        yard.dlq,
        session -> {
          copy.clearBody();
          ((TextMessage) copy).setText("an altered copy");
          return copy;
        });

    DeadLetterFixture.finish(
        yard.admin.recovery().discard(Selection.of(List.of(ours)), DeadLetterFixture.ANA));

    List<String> ids = yard.listed();
    assertThat(DeadLetterFixture.texts(yard.queues.peek(yard.dlq)))
        .containsExactly("by hand", "by the broker", "an altered copy");
    yard.sync();
    assertThat(yard.queued()).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(yard.replay(Selection.ALL, Options.PLAIN).counts().sourceless).isEqualTo(1);
    assertThat(DeadLetterFixture.texts(yard.queues.peek(yard.dlq))).containsExactly("by hand");
  }

  @Test
  void lettersThatAnotherToolTookLeaveTheListAndReturnWithIt() throws Exception {
    String id = yard.reject(yard.arrive("one"), "sku");
    yard.sync();
    ActiveMQMessage taken = yard.take(yard.dlq, 1).get(0);

    assertThat(yard.sync().counts().missing).isEqualTo(1);
    assertThat(yard.listed()).isEmpty();

    yard.writer.delivered(yard.origin(yard.arrive("newer")), "sku");
    yard.queues.send(yard.dlq, session -> taken);
    yard.sync();
    assertThat(yard.listed()).containsExactly(id);
    assertThat(yard.list().get(0).standing()).isEqualTo("overtaken");
  }

  @Test
  void feedsThatShareADeadLetterQueueGetTheirOwnLettersBack() throws Exception {
    String other = yard.source + ".other";
    yard.writer.watch(other, yard.dlq, "JMSXGroupID");
    yard.queues.send(other, "theirs");
    ActiveMQMessage theirs = yard.take(other, 1).get(0);
    yard.writer.deadLetter(
        Origin.of(new ActiveMqMessage(theirs), other), yard.death(Reason.REJECTED, "", "k"));
    yard.reject(yard.arrive("ours"), "k");
    yard.writer.delivered(yard.origin(yard.arrive("newer")), "k");

    yard.replay(Selection.ALL, Options.PLAIN);

    assertThat(
            yard.writer.supersededBecause(
                Origin.of(new ActiveMqMessage(yard.take(other, 1).get(0)), other), "k"))
        .isNull();
    assertThat(yard.writer.supersededBecause(yard.origin(yard.take()), "k")).isNotNull();
  }

  @Test
  void errorsThatDifferOnlyInIdsAreOneGroup() throws Exception {
    int n = 0;
    for (ActiveMQMessage message : yard.numbered(12)) {
      String reply =
          ++n > 10
              ? "{\"error\":\"No currency\"}"
              : "{\"error\":\"SKU-%d costs %d.50 for u%s@x.test at 2026-03-0%dT03:00:00Z\",\"trace\":\"%s\"}"
                  .formatted(n * n, n - 5, "a".repeat(n), n % 9, UUID.randomUUID());
      yard.writer.deadLetter(yard.origin(message), yard.death(Reason.REJECTED, reply, null));
    }

    List<Group> groups = yard.admin.catalogue().groups(Selection.ALL).groups();

    assertThat(groups).extracting(Group::count).containsExactly(10L, 2L);
    assertThat(groups.get(0).pattern())
        .isEqualTo("{\"error\":\"# costs # for # at #\",\"trace\":\"#\"}");
    Selection firstThree = new Selection(List.of(), "", "", "", groups.get(0).id(), 0, 0, "", 3);
    yard.replay(firstThree, Options.PLAIN);
    assertThat(DeadLetterFixture.texts(yard.take(yard.source, 3))).containsExactly("0", "1", "2");
  }

  @Test
  void searchCoversCorrelationIdKeyErrorAndBodyAndTakesTextLiterally() throws Exception {
    yard.queues.send(yard.source, "50% off, MÜLLER\0", Map.of("JMSCorrelationID", "Order-42"));
    String first = yard.reject(yard.take(), "tenant_a");
    String second = yard.reject(yard.arrive("500 off"), "tenant-a");

    assertThat(List.of("order-42", "tenant_a", "50%", "müller"))
        .allSatisfy(words -> assertThat(search(words)).containsExactly(first));
    assertThat(search("no such PRODUCT")).containsExactly(first, second);
    assertThat(search("' OR 1=1 --")).isEmpty();
  }

  @Test
  void aLongBodyIsFetchedFromTheQueue() throws Exception {
    String body = "wörd ".repeat(5000);
    yard.reject(yard.arrive("before"), null);
    String id = yard.reject(yard.arrive(body), null);

    assertThat(yard.admin.reader().show(id, false).original().body().whole()).isFalse();
    assertThat(yard.admin.reader().show(id, true).original().body().text()).isEqualTo(body);
    assertThat(yard.queued()).containsExactlyInAnyOrderElementsOf(yard.listed()).hasSize(2);
  }

  @Test
  void oneUnknownIdAmongKnownOnesDiscardsNothing() throws Exception {
    String id = yard.reject(yard.arrive("one"), null);

    assertThatThrownBy(
            () ->
                yard.admin
                    .recovery()
                    .discard(Selection.of(List.of(id, "nope")), DeadLetterFixture.ANA))
        .isInstanceOf(NoSuchElementException.class)
        .hasMessage("There is no dead letter nope.");
    assertThat(yard.listed()).containsExactly(id);
  }
}

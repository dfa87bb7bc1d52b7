package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.triage.deadletter.recovery.Catalogue;
import dev.triage.deadletter.recovery.Catalogue.Group;
import dev.triage.deadletter.recovery.Catalogue.Summary;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.policy.Reason;
import jakarta.jms.Message;
import jakarta.jms.Session;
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
    return ids(DeadLetterFixture.search(words, "", 0));
  }

  private List<String> ids(Selection selection) {
    return fixture.admin.catalogue().page(selection, 0, 50).letters().stream()
        .map(Summary::id)
        .toList();
  }

  @Test
  void afterTheLedgerIsLostTheListComesBackWholeAndKeyedDeadLettersNeedForce() throws Exception {
    fixture.reject(fixture.arrive("unordered"), null);
    String keyed = fixture.reject(fixture.arrive("keyed"), "sku");
    ActiveMQMessage underway =
        fixture.replayOne(fixture.reject(fixture.arrive("replayed"), "other"), Options.PLAIN);
    List<Summary> before = fixture.list();

    loseLedger();

    await().until(() -> !fixture.admin.catalogue().page(Selection.ALL, 0, 0).syncing());
    assertThat(fixture.list())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("standing")
        .isEqualTo(before);
    assertThat(fixture.writer.supersededBecause(fixture.origin(underway), "other"))
        .contains("no full record");
    Job.Progress done = fixture.replay(Selection.ALL, Options.PLAIN);
    assertThat(done.message()).contains("Replayed 1.", "no full record");
    assertThat(DeadLetterFixture.texts(List.of(fixture.take()))).containsExactly("unordered");
    assertThat(
            fixture.writer.supersededBecause(
                fixture.origin(fixture.replayOne(keyed, DeadLetterFixture.FORCED)), "sku"))
        .isNull();
  }

  @Test
  void whatOthersPutOnTheQueueIsListedAndKept() throws Exception {
    String ours = fixture.reject(fixture.arrive("ours"), null);
    fixture.sync();
    Message copy = fixture.queues.peek(fixture.dlq).get(0);
    fixture.queues.send(fixture.dlq, "by hand", Map.of("triageId", "not one"));
    fixture.queues.send(
        fixture.dlq,
        session -> {
          ActiveMQMessage expired = (ActiveMQMessage) session.createTextMessage("by the broker");
          expired.setOriginalDestination(new ActiveMQQueue(fixture.source));
          return expired;
        });
    fixture.queues.send(
        fixture.dlq,
        session -> {
          copy.clearBody();
          ((TextMessage) copy).setText("an altered copy");
          return copy;
        });

    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.of(List.of(ours)), DeadLetterFixture.ANA));

    List<String> ids = fixture.listed();
    assertThat(DeadLetterFixture.texts(fixture.queues.peek(fixture.dlq)))
        .containsExactly("by hand", "by the broker", "an altered copy");
    fixture.sync();
    assertThat(fixture.queued()).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(fixture.replay(Selection.ALL, Options.PLAIN).counts().sourceless).isEqualTo(1);
    assertThat(DeadLetterFixture.texts(fixture.queues.peek(fixture.dlq)))
        .containsExactly("by hand");
  }

  @Test
  void deadLettersThatAnotherToolTookLeaveTheListAndReturnWithIt() throws Exception {
    String id = fixture.reject(fixture.arrive("one"), "sku");
    fixture.sync();
    ActiveMQMessage taken = fixture.take(fixture.dlq, 1).get(0);

    assertThat(fixture.sync().counts().missing).isEqualTo(1);
    assertThat(fixture.listed()).isEmpty();

    fixture.writer.delivered(fixture.origin(fixture.arrive("newer")), "sku");
    fixture.queues.send(fixture.dlq, session -> taken);
    fixture.sync();
    assertThat(fixture.listed()).containsExactly(id);
    assertThat(fixture.list().get(0).standing()).hasToString("overtaken");
  }

  @Test
  void feedsThatShareADeadLetterQueueGetTheirOwnDeadLettersBack() throws Exception {
    String other = fixture.source + ".other";
    fixture.writer.watch(other, fixture.dlq, "JMSXGroupID");
    fixture.queues.send(other, "theirs");
    ActiveMQMessage theirs = fixture.take(other, 1).get(0);
    fixture.writer.deadLetter(
        Origin.of(new ActiveMqMessage(theirs), other),
        fixture.details(Reason.REJECTED, "", "k"),
        null);
    fixture.reject(fixture.arrive("ours"), "k");
    fixture.writer.delivered(fixture.origin(fixture.arrive("newer")), "k");

    fixture.replay(Selection.ALL, Options.PLAIN);

    assertThat(
            fixture.writer.supersededBecause(
                Origin.of(new ActiveMqMessage(fixture.take(other, 1).get(0)), other), "k"))
        .isNull();
    assertThat(fixture.writer.supersededBecause(fixture.origin(fixture.take()), "k")).isNotNull();
  }

  @Test
  void errorsThatDifferOnlyInIdsAreOneGroup() throws Exception {
    int n = 0;
    for (ActiveMQMessage message : fixture.numbered(12)) {
      String reply =
          ++n > 10
              ? "{\"error\":\"No currency\"}"
              : "{\"error\":\"SKU-%d costs %d.50 for u%s@x.test at 2026-03-0%dT03:00:00Z\",\"trace\":\"%s\"}"
                  .formatted(n * n, n - 5, "a".repeat(n), n % 9, UUID.randomUUID());
      fixture.writer.deadLetter(
          fixture.origin(message), fixture.details(Reason.REJECTED, reply, null), null);
    }

    List<Group> groups = fixture.admin.catalogue().groups(Selection.ALL, 0, 200).groups();

    assertThat(groups).extracting(Group::count).containsExactly(10L, 2L);
    assertThat(groups.get(0).pattern())
        .isEqualTo("{\"error\":\"# costs # for # at #\",\"trace\":\"#\"}");
    Selection firstThree =
        new Selection(List.of(), "", "", "", groups.get(0).id(), 0, 0, 0, "", "", "", 3);
    fixture.replay(firstThree, Options.PLAIN);
    assertThat(DeadLetterFixture.texts(fixture.take(fixture.source, 3)))
        .containsExactly("0", "1", "2");
  }

  @Test
  void searchCoversCorrelationIdKeyErrorAndBodyAndTakesTextLiterally() throws Exception {
    fixture.queues.send(
        fixture.source, "50% off, MÜLLER\0", Map.of("JMSCorrelationID", "Order-42"));
    String first = fixture.reject(fixture.take(), "tenant_a");
    String second = fixture.reject(fixture.arrive("500 off"), "tenant-a");

    assertThat(List.of("order-42", "tenant_a", "50%", "müller"))
        .allSatisfy(words -> assertThat(search(words)).containsExactly(first));
    assertThat(search("no such PRODUCT")).containsExactly(first, second);
    assertThat(search("' OR 1=1 --")).isEmpty();

    String inBody = fixture.reject(fixture.arrive("two\nlines"), "other");
    String inKey = fixture.reject(fixture.arrive("x"), "two\nlines");
    fixture.reject(fixture.arrive("two lines"), "another");
    assertThat(search("two\nlines")).containsExactly(inKey, inBody);
  }

  @Test
  void aLongBodyIsFetchedFromTheQueue() throws Exception {
    String body = "wörd ".repeat(5000);
    fixture.reject(fixture.arrive("before"), null);
    String id = fixture.reject(fixture.arrive(body), null);

    assertThat(fixture.admin.reader().show(id, false).original().body().whole()).isFalse();
    assertThat(fixture.admin.reader().show(id, true).original().body().text()).isEqualTo(body);
    assertThat(fixture.queued()).containsExactlyInAnyOrderElementsOf(fixture.listed()).hasSize(2);
  }

  @Test
  void oneUnknownIdAmongKnownOnesDiscardsNothing() throws Exception {
    String id = fixture.reject(fixture.arrive("one"), null);

    assertThatThrownBy(
            () ->
                fixture
                    .admin
                    .recovery()
                    .discard(Selection.of(List.of(id, "nope")), DeadLetterFixture.ANA))
        .isInstanceOf(NoSuchElementException.class)
        .hasMessage("There is no dead letter nope.");
    assertThat(fixture.listed()).containsExactly(id);
  }

  @Test
  void anExactKeyComesFirstUnlessALimitMustMatchWhatADiscardWouldTake() throws Exception {
    String longer = fixture.reject(fixture.arrive("one"), "order-420");
    String inBody = fixture.reject(fixture.arrive("see order-42"), null);
    String exact = fixture.reject(fixture.arrive("three"), "order-42");

    assertThat(search("order-42")).containsExactly(exact, longer, inBody);
    assertThat(fixture.admin.catalogue().named("order-42", 1))
        .extracting(Summary::id)
        .containsExactly(exact);
    assertThat(ids(DeadLetterFixture.search("order-42", "", 1))).containsExactly(longer);
    assertThat(ids(DeadLetterFixture.search("", "order-42", 0))).containsExactly(exact);
  }

  @Test
  void searchReadsFarIntoABodyAndCountsThoseThatItCouldNotReadWhole() throws Exception {
    String found = fixture.reject(fixture.arrive("wörd ".repeat(20_000) + "needle"), null);
    fixture.reject(fixture.arrive("wörd ".repeat(60_000) + "needle"), null);
    fixture.reject(fixture.arrive("short"), null);

    Catalogue.Page page =
        fixture.admin.catalogue().page(DeadLetterFixture.search("needle", "", 0), 0, 50);
    assertThat(page.letters()).extracting(Summary::id).containsExactly(found);
    assertThat(page.partlySearched()).isEqualTo(1);
    assertThat(
            fixture
                .admin
                .catalogue()
                .page(DeadLetterFixture.search("wörd", "", 0), 0, 0)
                .partlySearched())
        .isZero();

    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.ALL, DeadLetterFixture.ANA));
    int longest =
        fixture.ledger.read(
            db ->
                db.select("SELECT MAX(length(words)) FROM letter_words")
                    .mapTo(Integer.class)
                    .one());
    assertThat(longest).isEqualTo(8192);
  }

  @Test
  void theRowsOfAnEarlierReleaseGetTheirKeysAndTodaysGroupsWhichComeInPages() throws Exception {
    int n = 0;
    for (ActiveMQMessage message : fixture.numbered(4)) {
      String reply = "{\"code\":%d,\"order\":%d}".formatted(Math.min(n, 2), n);
      fixture.writer.deadLetter(
          fixture.origin(message), fixture.details(Reason.REJECTED, reply, "k" + n++), null);
    }
    fixture.ledger.write(
        db -> db.execute("UPDATE letters SET format = 0, cause = 'old', order_key = ''"));

    restart();
    await().until(() -> !fixture.admin.catalogue().page(Selection.ALL, 0, 0).syncing());

    Catalogue.Groups first = fixture.admin.catalogue().groups(Selection.ALL, 0, 2);
    assertThat(first.total()).isEqualTo(4);
    assertThat(first.groupCount()).isEqualTo(3);
    assertThat(first.groups()).extracting(Group::count).containsExactly(2L, 1L);
    assertThat(fixture.admin.catalogue().groups(Selection.ALL, 2, 2).groups())
        .hasSize(1)
        .doesNotContainAnyElementsOf(first.groups());
    assertThat(ids(DeadLetterFixture.search("", "k3", 0))).hasSize(1);
  }

  @Test
  void whatAnotherConsumerHasDuringAScanStaysListed() throws Exception {
    String held = fixture.reject(fixture.arrive("held"), null);
    String free = fixture.reject(fixture.arrive("free"), null);
    Selection one = Selection.of(List.of(held));

    try (Session other =
        fixture.queues.connection().createSession(true, Session.SESSION_TRANSACTED)) {
      var queue = other.createQueue(fixture.dlq + "?consumer.prefetchSize=0");
      assertThat(other.createConsumer(queue).receive(30_000)).isNotNull();

      assertThat(fixture.sync().message()).contains("is not synced. Another consumer");
      assertThat(fixture.replay(one, Options.PLAIN).message()).startsWith("Not reached");
      assertThat(fixture.listed()).containsExactly(held, free);
    }

    assertThat(fixture.replay(one, Options.PLAIN).counts().replayed).isEqualTo(1);
    assertThat(fixture.listed()).containsExactly(free);
  }
}

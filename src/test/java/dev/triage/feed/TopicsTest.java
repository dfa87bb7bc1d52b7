package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Queues;
import dev.triage.testing.Served;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Feeds that start at the topic "news". */
class TopicsTest extends OnRig {
  private static final String OLD = "?clientId=old&durableSubscriptionName=";

  private void route(String file, String id, String options) {
    rig.write(
        file + ".camel.yaml",
        """
        - route:
            id: %s
            from:
              uri: "jms:topic:news%s"
              steps:
                - setHeader: { name: X-Seen, simple: "${header.JMSMessageID} ${header.JMSDestination}" }
                - to: PARTNER/%s
        """
            .formatted(id, options, file));
  }

  private String publish(String body, int kind, int mode, long timeToLive) {
    try (Session session = rig.queues().connection().createSession()) {
      Message message = session.createTextMessage(body);
      message.setIntProperty("kind", kind);
      message.setStringProperty("JMSXGroupID", "key");
      session.createProducer(session.createTopic("news")).send(message, mode, 4, timeToLive);
      return message.getJMSMessageID();
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }

  private String publish(String body, int kind) {
    return publish(body, kind, DeliveryMode.PERSISTENT, 0);
  }

  private List<Call> callsOf(String file) {
    return calls().stream().filter(call -> call.path().equals("/" + file)).toList();
  }

  private void awaitBodies(String file, String... expected) {
    until(file + "'s calls", () -> callsOf(file).size() >= expected.length);
    assertThat(callsOf(file)).extracting(Call::body).containsExactly(expected);
  }

  private void awaitAlert(String text) {
    until(text, () -> rig.triage().alerts().open().toString().contains(text));
  }

  private Queues oldProgram(String selector, String... subscriptions) throws JMSException {
    Queues old = new Queues(rig.brokerUrl() + "?jms.clientID=old");
    Session session = old.connection().createSession();
    for (String name : subscriptions) {
      session.createDurableSubscriber(session.createTopic("news"), name, selector, false);
    }
    return old;
  }

  @Test
  void twoFeedsOfOneTopicShareNothing() throws Exception {
    route("a", "a", "");
    route("b", "b", "");
    rig.partner.answer(
        call -> Answer.status(call.path().equals("/a") && callsOf("a").size() == 1 ? 400 : 200));
    try (Served served = Served.start(rig)) {
      until("the subscriptions", rig.triage()::ready);
      String id = publish("one", 1);
      rig.awaitSettled("a", 1);
      rig.awaitSettled("b", 1);
      assertThat(calls())
          .extracting(call -> call.header("X-Seen"))
          .containsExactly(id + " topic://news", id + " topic://news");
      assertThat(calls())
          .extracting(call -> call.header("Idempotency-Key"))
          .doesNotContainNull()
          .doesNotHaveDuplicates();
      assertThat(rig.deadLetters("triage.topic.news.b")).isEmpty();
      String letter = rig.deadLetters("triage.topic.news.a").get(0).getStringProperty("triageId");

      assertThat(served.shell().run("dlq", "replay", "--yes", letter).exit()).isZero();
      assertThat(served.shell().pipe("two", "send", "b", "--header", "JMSXGroupID=key").exit())
          .isZero();
      publish("three", 1);
      awaitBodies("a", "one", "one", "three");
      awaitBodies("b", "one", "two", "three");

      route("b", "renamed", "");
      awaitAlert("triage unsubscribe triage.topic.news.b");
      until("the subscriptions", rig.triage()::ready);
      publish("four", 1);
      awaitBodies("b", "one", "two", "three", "four");
      assertThat(served.shell().run("unsubscribe", "a").err()).contains("Remove its route first");
      assertThat(served.shell().run("unsubscribe", "triage.topic.>").err()).contains("has no sub");
      assertThat(served.shell().run("unsubscribe", "triage.topic.news.b").err())
          .contains("has undelivered messages");
      assertThat(served.shell().run("unsubscribe", "triage.topic.news.b", "--force").out())
          .contains("is removed");
      until("no alert", () -> rig.triage().alerts().open().isEmpty());

      publish("five", 1);
      awaitBodies("b", "one", "two", "three", "four", "five");
      route("b", "b", "");
      awaitAlert("triage unsubscribe triage.topic.news.renamed");
      until("the subscriptions", rig.triage()::ready);
      publish("six", 1);
      awaitBodies("b", "one", "two", "three", "four", "five", "six");
    }
  }

  @Test
  @Tag("system")
  void aBacklogIsTakenOverAndOutlastsAnEditOfTheSelector() throws Exception {
    route("a", "a", OLD + "first&selector=kind=1");
    route("b", "b", OLD + "second&selector=kind=1");
    Queues old = oldProgram("kind=1", "first", "second");
    try (old) {
      publish("one", 1);
      rig.start();
      assertThat(rig.triage().ready()).isFalse();
      assertThat(rig.status("a").why()).contains("another program is connected");
    }
    awaitBodies("a", "one");
    awaitBodies("b", "one");
    until("readiness", rig.triage()::ready);

    rig.stop();
    publish("two", 1, DeliveryMode.NON_PERSISTENT, 0);
    publish("late", 1, DeliveryMode.PERSISTENT, 1);
    publish("unwanted", 2);
    route("a", "a", OLD + "first&selector=kind=2");
    rig.start();
    until("readiness", rig.triage()::ready);
    publish("three", 2);
    publish("four", 1);

    awaitBodies("a", "one", "two", "three");
    awaitBodies("b", "one", "two", "four");
    assertThat(rig.deadLetters("triage.topic.first@old").get(0).getStringProperty("triageReason"))
        .isEqualTo("expired");
  }
}

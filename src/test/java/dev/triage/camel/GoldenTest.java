package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.call.CallRecorder;
import dev.triage.call.Effect;
import dev.triage.call.RecordedResponse;
import dev.triage.call.Transport;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.model.CallKeys;
import dev.triage.model.CallRecord;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.StoredRetryState;
import dev.triage.policy.Reason;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.MessageId;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The values that 0.1.0 derived and stored. A message that waits during an upgrade is recognised by
 * them, so an expectation here is never edited: a change needs a migration.
 */
class GoldenTest {
  private static final Path GOLDEN = Path.of("src/test/resources/stored/golden");

  private static final String PROGRESS =
      """
      {"attempts":1,"allowed":12,"firstAt":1000,"dueAt":0,"unknownOutcome":false,"partner":"bank",\
      "history":[{"at":1000,"millis":5,"status":400,"error":"HTTP 400","bucket":"permanent",\
      "waitMillis":0}],"ending":{"site":{"path":"a","step":"charge"},"bucket":"PERMANENT",\
      "reason":"REJECTED","why":"No.","evidence":{"partner":"bank","destination":"http://b/",\
      "error":"HTTP 400","status":400,"request":"POST","reply":"no"}},"part":"a/1"}""";

  @Test
  void eachCallHasThePathsKeysAndFingerprintThatItHad() throws Exception {
    List<String> calls = new ArrayList<>();
    try (Routes routes =
        Routes.load(GOLDEN.resolve("routes"), Map.of(), new Secrets(), Clock.system())) {
      for (FeedOutline feed : routes.feeds()) {
        calls.addAll(callsOf(feed.route(), message()));
      }
      CamelFeed plain = routes.feed("plain").route();
      ActiveMQMessage keyed = message();
      keyed.setStringProperty("Idempotency-Key", "order-42");
      calls.add(callsOf(plain, keyed).get(0));
      String charge = calls.get(0).split(" ", 3)[1];
      calls.add(callsOf(plain, replay(charge + "=2:OPEN")).get(0));
      ActiveMQMessage forced = replay(charge + "=0:CLASHED");
      forced.setBooleanProperty("triageForced", true);
      calls.add(callsOf(plain, forced).get(0));
    }

    assertThat(calls).isEqualTo(Files.readAllLines(GOLDEN.resolve("calls.txt")));
  }

  @Test
  void aMessageHasTheIdPositionAndFingerprintThatItHad() throws Exception {
    Origin text = Origin.of(new ActiveMqMessage(message()), "plain");
    ActiveMQBytesMessage bytes = new ActiveMQBytesMessage();
    bytes.writeBytes(new byte[] {0, 1, -1});

    assertThat(
            List.of(
                text.id(),
                text.position(),
                text.baseKey(),
                text.fingerprint(),
                Origin.of(new ActiveMqMessage(bytes), "plain").fingerprint()))
        .containsExactly(
            "aw1vve6wbgpz",
            "01700000000000-0000000000000000099",
            "ID:sender-1-2-1:1:1:1:7",
            "84cf5e3159262e218263974b67aeb333",
            "26a66b061e8f48f39927c312f2529395");
  }

  @Test
  void storedProgressIsReadWhole() {
    RetryState progress = StoredRetryState.read(PROGRESS);

    assertThat(StoredRetryState.write(progress)).startsWith(PROGRESS.replaceFirst("}$", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"KEPT\",\"body\":\"\"",
        "\"NONE\",\"body\":\"\"",
        "\"TEXT\",\"body\":\"10 €\"",
        "\"BYTES\",\"body\":\"AAH/\"",
        "\"CUT_OFF\",\"body\":\"\""
      })
  void aRecordedReplyIsReadWhole(String body) {
    String stored = "{\"headers\":{\"CamelHttpResponseCode\":201},\"form\":" + body + "}";

    assertThat(RecordedResponse.load(stored).store(new Secrets())).isEqualTo(stored);
  }

  @Test
  void recordedRowsAreReadWhole() {
    String stored = "{\"headers\":{},\"form\":\"JSON\",\"body\":\"[{\\\"total\\\":19.90}]\"}";

    assertThat(RecordedResponse.load(stored).body())
        .isEqualTo(List.of(Map.of("total", new BigDecimal("19.90"))));
  }

  @Test
  void eachEndingLeavesTheMarkThatItLeft() throws Exception {
    String clash =
        "A different message has already made this call under the same Idempotency-Key, so it was"
            + " not made. If this one is meant as a call of its own, replay it with --force.";
    String moved =
        "The message has other parts or recipients than when it last ran, so there is no telling by"
            + " its place whether this one's call was made. Ask the partner whether it acted, and"
            + " confirm the replay only if it did not.";
    Map<String, RetryState> progress =
        Map.of(
            "rejected", StoredRetryState.read(PROGRESS),
            "unknown", ended(Reason.OUTCOME_UNKNOWN, "No answer."),
            "clash", ended(Reason.REJECTED, clash),
            "moved", ended(Reason.OUTCOME_UNKNOWN, moved));

    String marks =
        Origin.of(new ActiveMqMessage(replay("old=3:DONE")), "plain")
            .callKeys()
            .after(progress, Set.of("accepted"), Set.of("charged"));

    assertThat(marks.split(",", -1))
        .contains(
            "accepted=0:PINNED",
            "charged=0:DONE",
            "clash=0:CLASHED",
            "moved=1:UNKNOWN",
            "old=3:DONE",
            "rejected=1:OPEN",
            "unknown=0:UNKNOWN");
  }

  /** As 0.1.0 stored it, with no code beside its words. */
  private static RetryState ended(Reason reason, String why) {
    RetryState state = RetryState.NONE.ended(StepFailure.of(StepLocation.NONE, reason, why));
    return StoredRetryState.read(StoredRetryState.write(state));
  }

  /** Runs the route, and writes each call down in place of making it. */
  private static List<String> callsOf(CamelFeed route, ActiveMQMessage message) {
    Origin origin = Origin.of(new ActiveMqMessage(message), route.plan().queue());
    Exchange exchange = MessageReader.exchange(route, new ActiveMqMessage(message), origin);
    MessageContext context = new MessageContext(route, origin, null, exchange);
    List<String> calls = new ArrayList<>();
    StepPath.Caller recorder =
        (call, of, done) -> {
          calls.add(describe(call, context));
          done.done(false);
        };
    StepPath.start(new StepPath.Scope(context, null, null, recorder), exchange);
    CompletableFuture<Exchange> done = new CompletableFuture<>();
    route.route().process(exchange, doneSync -> done.complete(exchange));
    assertThat(done.join().getException()).isNull();
    return calls;
  }

  private static String describe(Transport call, MessageContext context) {
    CallKeys keys = context.origin.callKeys();
    String key = keys.forPartner(call.id());
    try {
      call.prepare(key);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    CallRecord row = CallRecorder.recordOf(call, Effect.UNKNOWN, context.origin, keys, 0);
    // Where a URL has an escape, 0.1.0 sent another request, so only the marks of its parts hold.
    boolean escaped = call.location().step().matches(".*/a(%20|%2F|[ +/])b.*");
    String fingerprint = escaped ? "-" + row.partMarks() : row.fingerprint();
    return String.join(
        " ", context.plan.name(), call.id().path(), key, row.step(), row.key(), fingerprint);
  }

  private static ActiveMQMessage message() throws Exception {
    ActiveMQTextMessage message = new ActiveMQTextMessage();
    MessageId id = new MessageId("ID:sender-1-2-1:1:1:1", 7);
    id.setBrokerSequenceId(99);
    message.setMessageId(id);
    message.setBrokerInTime(1_700_000_000_000L);
    message.setText("10 €,20 €");
    message.setIntProperty("order", 42);
    return message;
  }

  private static ActiveMQMessage replay(String marks) throws Exception {
    ActiveMQMessage replay = message();
    Map<String, Object> properties =
        Map.of(
            "triageId", "k3v9c2m7qx4d",
            "triageSource", "plain",
            "triageMessageId", "ID:first-1:1:1:1:1",
            "triageFingerprint", "00112233445566778899aabbccddeeff",
            "triageReplays", 1,
            "triageCalls", marks);
    replay.setProperties(properties);
    return replay;
  }
}

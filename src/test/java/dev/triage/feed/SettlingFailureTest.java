package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.sql.Ledger;
import dev.triage.util.Clock;
import jakarta.jms.Message;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Something fails after the route, or before it. The message's key must go on. */
class SettlingFailureTest extends OnRig {
  private static final String REPLY = "reply: true";

  private static final AtomicBoolean UNLUCKY = new AtomicBoolean();

  /** Makes the route's result. */
  public static final class Results {
    public Object of(String body) {
      return switch (body) {
        case "time" -> Map.of("at", Instant.EPOCH);
        case "date" -> Date.from(Instant.EPOCH);
        case "broken" -> Map.of("value", new Unwritable());
        case "greedy" -> throw new OutOfMemoryError("always");
        case "unlucky" -> {
          if (UNLUCKY.getAndSet(false)) {
            throw new OutOfMemoryError("once");
          }
          yield body;
        }
        default -> body;
      };
    }
  }

  /** Fails however it is read. */
  @SuppressWarnings("DoNotCallSuggester")
  public static final class Unwritable {
    public String getValue() {
      throw new IllegalStateException("no value");
    }

    @Override
    public String toString() {
      return getValue();
    }
  }

  @Test
  void theHeadersAreAResultLikeAnyOther() throws Exception {
    start(TO_PARTNER + "\n- setBody: { simple: '${headers}' }", UNSAFE, REPLY);

    ask("first");
    ask("second");
    rig.awaitSettled("in", 2);

    assertThat(bodies()).containsExactly("first", "second");
    assertThat(rig.queues().peek("answers").get(0).getBody(String.class))
        .contains("\"JMSDestination\":\"queue://in\"");
  }

  @Test
  void aResultThatCannotBeWrittenIsADeadLetterAndItsKeyGoesOn() throws Exception {
    start("- bean: { beanType: '" + Results.class.getName() + "', method: of }", "", REPLY);

    ask("broken");
    ask("time");
    ask("date");
    rig.awaitSettled("in", 3);

    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy")).contains("no value");
    var answers = rig.queues().peek("answers");
    assertThat(answers.get(0).getStringProperty("triageReason")).isEqualTo("unreadable");
    assertThat(answers.get(1).getBody(String.class)).isEqualTo("{\"at\":\"1970-01-01T00:00:00Z\"}");
    assertThat(answers.get(2).getBody(String.class)).isEqualTo("1970-01-01T00:00:00Z");
  }

  @Test
  void aRecordThatCannotBeReadIsNotTakenForAnOutage() throws Exception {
    start(TO_PARTNER, UNSAFE, "");
    rig.stop();
    String id = ask("first");
    ask("second");
    try (Ledger ledger = Ledger.open(Ledger.urlIn(rig.data()), Clock.system())) {
      ledger.attempts().save("in", id, "step", "not JSON");
    }

    rig.start();
    until("the next of its key", () -> bodies().contains("second"));

    assertThat(onlyDeadLetter("rejected").getBody(String.class)).isEqualTo("first");
    assertThat(bodies()).containsExactly("second");
  }

  @Test
  void onlyAMessageThatKeepsRunningOutOfMemoryIsSetAside() throws Exception {
    UNLUCKY.set(true);
    start("- bean: { beanType: '" + Results.class.getName() + "', method: of }", "", "");

    sendAndSettle("greedy", "unlucky");

    assertThat(onlyDeadLetter("crashed").getBody(String.class)).isEqualTo("greedy");
  }

  private String ask(String body) {
    return rig.queues()
        .send(
            "in",
            session -> {
              Message message = session.createTextMessage(body);
              message.setStringProperty("JMSXGroupID", "one");
              message.setJMSReplyTo(session.createQueue("answers"));
              return message;
            });
  }
}

package dev.triage.feed;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Routes with Camel's own error handling, on a real broker. */
class AdoptedRoutesTest {
  private static final String ROUTES =
      """
      - errorHandler:
          deadLetterChannel:
            deadLetterUri: amq:queue:failed
            redeliveryPolicy: { maximumRedeliveries: 2, redeliveryDelay: 1 }
      - route:
          from:
            uri: amq:queue:limits?transacted=true&cacheLevelName=CACHE_CONSUMER
            steps:
              - onException:
                  exception: [org.apache.hc.core5.http.NoHttpResponseException]
                  redeliveryPolicy: { maximumRedeliveries: 4 }
                  handled: { constant: true }
                  steps: [ { to: "amq:queue:unanswered" } ]
              - transacted: {}
              - to: PARTNER/limits?httpMethod=PUT&authUsername=erp&authPassword=s3cret-pass
      - route:
          from:
            uri: jms:caller
            steps:
              - onException:
                  exception: [java.lang.Exception]
                  continued: { constant: true }
                  steps: [ { log: x } ]
              - to: direct:bare
              - to: jms:queue:continued
      - route:
          errorHandler: { noErrorHandler: {} }
          from:
            uri: direct:bare
            steps:
              - to: PARTNER/bare?httpMethod=PUT
              - to: jms:queue:skipped
      - from:
          uri: jms:quiet
          steps:
            - onException:
                exception: [java.lang.Exception]
                redeliveryPolicy: { maximumRedeliveries: 1 }
                steps: [ { log: x } ]
            - to: PARTNER/quiet
      - from:
          uri: jms:picked
          steps:
            - recipientList: { simple: "PARTNER/picked?authUsername=a&authPassword=b&v=${body}" }
      - from:
          uri: jms:listed
          steps:
            - recipientList: { constant: "PARTNER/listed?authUsername=ann&authPassword=her-pass" }
      """;

  @TempDir static Path folder;
  private static Rig rig;

  @BeforeAll
  static void start() {
    rig = new Rig(folder).write("a.yaml", ROUTES).start();
    rig.partner.answer(
        call ->
            call.body().equals("silent")
                ? Answer.hangUp()
                : Answer.status(call.body().equals("bad") ? 400 : 429).body("s3cret-pass"));
  }

  @AfterAll
  static void stop() throws IOException {
    rig.close();
  }

  private static List<Call> callsTo(String path) {
    return rig.partner.calls().stream().filter(call -> call.path().equals(path)).toList();
  }

  @Test
  void failuresAreClassifiedFirstAndThenGetTheLimitOfTheirException() throws Exception {
    List.of("bad", "busy", "silent").forEach(body -> rig.queues().send("limits", body));
    rig.awaitSettled("limits", 3);

    assertThat(callsTo("/limits"))
        .allMatch(call -> call.header("Authorization").equals("Basic ZXJwOnMzY3JldC1wYXNz"))
        .allMatch(call -> call.target().equals("/limits"));
    assertThat(callsTo("/limits").stream().collect(groupingBy(Call::body, Collectors.counting())))
        .isEqualTo(Map.of("bad", 1L, "busy", 3L, "silent", 5L));
    assertThat(rig.queues().peek("unanswered")).hasSize(1);
    assertThat(rig.queues().peek("failed"))
        .filteredOn(letter -> letter.toString().contains("/limits"))
        .hasSize(2)
        .noneMatch(letter -> letter.toString().contains("s3cret-pass"));
  }

  @Test
  void underNoErrorHandlerAFailureGoesToTheCallersClause() {
    rig.queues().send("caller", "busy");
    rig.awaitSettled("caller", 1);

    assertThat(callsTo("/bare")).hasSize(3);
    assertThat(rig.status("caller").delivered()).isOne();
    assertThat(rig.queues().peek("continued")).hasSize(1);
    assertThat(rig.queues().peek("skipped")).isEmpty();
  }

  @Test
  void aLoginInAFixedRecipientListIsSent() {
    rig.queues().send("listed", "bad");
    rig.awaitSettled("listed", 1);

    assertThat(callsTo("/listed"))
        .extracting(call -> call.header("Authorization"))
        .containsExactly("Basic YW5uOmhlci1wYXNz");
  }

  @Test
  void aClauseWithALimitLogsNoStackTrace() {
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(log);
    rig.queues().send("quiet", "bad");
    rig.awaitSettled("quiet", 1);
    root.detachAppender(log);

    assertThat(rig.status("quiet").deadLettered()).isOne();
    assertThat(List.copyOf(log.list))
        .noneMatch(it -> it.getMessage().startsWith("Failed delivery"));
  }

  @Test
  void aCallIsNotMadeWithoutALoginThatWasNotAdopted() {
    rig.queues().send("picked", "x");
    rig.awaitSettled("picked", 1);

    assertThat(rig.status("picked").deadLettered()).isOne();
    assertThat(callsTo("/picked")).isEmpty();
  }
}

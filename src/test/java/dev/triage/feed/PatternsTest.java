package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import jakarta.jms.Message;
import java.io.IOException;
import java.net.SocketException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Camel's patterns do on a feed. */
public class PatternsTest extends OnRig {
  /** A bean that fails for a while. */
  public static final class Steps {
    static final AtomicInteger RUNS = new AtomicInteger();

    public static void failTwice() throws IOException {
      if (RUNS.incrementAndGet() < 3) {
        throw new SocketException("Connection reset");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneRejectedPartOf500MakesOneDeadLetterThatNoAggregationSwallows(boolean parallel)
      throws Exception {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    rig.partner.answer(
        call ->
            Answer.status(
                call.body().equals("37")
                    ? 422
                    : call.body().endsWith("00") && seen.add(call.body()) ? 429 : 200));
    start(
        """
        - split:
            tokenize: ","
            parallelProcessing: %s
            aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
            steps:
              - to: PARTNER/parts
        - to: PARTNER/afterwards
        """
            .formatted(parallel),
        UNSAFE,
        QUICKLY);
    String body =
        String.join(",", IntStream.rangeClosed(1, 500).mapToObj(String::valueOf).toList());
    sendAndSettle(body);

    assertThat(calls()).hasSize(505).extracting(Call::path).containsOnly("/parts");
    assertThat(calls().stream().map(Call::key).distinct()).hasSize(500);
    Message letter = onlyDeadLetter("rejected");
    assertThat(letter.getBody(String.class)).isEqualTo(body);
    assertThat(letter.getStringProperty("triageStep")).endsWith("part 37");
  }

  @Test
  void everyWayOfCallingOneUrlTwiceMakesTwoCalls() {
    rig.write("sub.camel.yaml", Rig.route("direct:sub", "- to: PARTNER/x"));
    rig.partner.answer(call -> Answer.status(200).body("a,b"));
    start(
        """
        - to: PARTNER/x
        - to: PARTNER/x
        - to: direct:sub
        - to: direct:sub
        - loop:
            constant: 2
            steps:
              - loop:
                  constant: 2
                  steps:
                    - to: PARTNER/x
              - to: PARTNER/x
        - split:
            tokenize: ","
            steps:
              - setBody: { constant: "a,b" }
              - split:
                  tokenize: ","
                  steps:
                    - removeProperties: "*"
                    - to: PARTNER/x
        - multicast:
            parallelProcessing: true
            steps:
              - to: direct:sub
              - to: direct:sub
        - recipientList: { constant: "PARTNER/x,PARTNER/x,direct:sub,direct:sub", parallelProcessing: true }
        - routingSlip: { constant: "PARTNER/x,PARTNER/x,direct:sub,direct:sub" }
        - enrich: { constant: PARTNER/x }
        """,
        UNSAFE,
        QUICKLY);
    sendAndSettle("a,b");
    assertThat(rig.deadLetters("in")).extracting(m -> m.getStringProperty("triageWhy")).isEmpty();
    assertThat(calls()).hasSize(25).extracting(Call::key).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "- multicast: { steps: [ { to: PARTNER/good }, { to: PARTNER/bad } ] }",
        "- recipientList: { constant: 'PARTNER/good,PARTNER/bad' }",
        "- routingSlip: { constant: 'PARTNER/good,PARTNER/bad' }",
        "- threads: { poolSize: 2 }\n- to: PARTNER/good\n- enrich: { constant: PARTNER/bad }"
      })
  void aBranchIsRetriedAloneAndOnlyUpToItsAttempts(String steps) throws Exception {
    rig.partner.answer(call -> Answer.status(call.path().equals("/bad") ? 500 : 200));
    start(steps, IDEMPOTENT, QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).extracting(Call::path).containsExactly("/good", "/bad", "/bad", "/bad");
    onlyDeadLetter("exhausted");
  }

  @Test
  void doTryCatchesAtOnceAndItsCatchIsRetried() {
    answer(503, 503, 200);
    start(
        """
        - doTry:
            steps:
              - to: PARTNER/first
            doCatch:
              - exception: [org.apache.camel.http.base.HttpOperationFailedException]
                steps:
                  - to: PARTNER/backup
        """,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).extracting(Call::path).containsExactly("/first", "/backup", "/backup");
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void whatDoTryDoesNotCatchIsDeadLettered() throws Exception {
    answer(400);
    start(
        """
        - doTry:
            steps:
              - to: PARTNER/first
            doCatch:
              - exception: [java.sql.SQLException]
                steps:
                  - log: caught
        """,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a");
    assertThat(onlyDeadLetter("rejected").getIntProperty("triageStatus")).isEqualTo(400);
  }

  @Test
  void aCatchAllCannotTurnAShutdownIntoADelivery() {
    answer(401);
    start(
        """
        - doTry:
            steps:
              - to: PARTNER/first
            doCatch:
              - exception: [java.lang.Exception]
                steps:
                  - log: caught
        """,
        IDEMPOTENT,
        QUICKLY);
    rig.queues().send("in", "a");
    until("the wait at the gate", () -> rig.gate("shop").waiting() == 1);
    rig.stop();
    assertThat(rig.queues().peek("in")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onExceptionRunsOnceRetriesHaveEnded(boolean handled) {
    rig.partner.answer(call -> Answer.status(call.path().equals("/orders") ? 500 : 200));
    write(TO_PARTNER, IDEMPOTENT, QUICKLY)
        .write(
            "in.camel.yaml",
            """
            - onException:
                exception: [java.lang.Exception]
                handled: { constant: %s }
                steps:
                  - to: PARTNER/sorry
            """
                    .formatted(handled)
                + Rig.route("jms:queue:in", TO_PARTNER))
        .start();
    sendAndSettle("a");
    assertThat(calls())
        .extracting(Call::path)
        .containsExactly("/orders", "/orders", "/orders", "/sorry");
    assertThat(rig.deadLetters("in")).hasSize(handled ? 0 : 1);
  }

  @Test
  void aRouteThatAsksForRepliesGetsOnlyThePermanentOnes() {
    answer(503, 404, 200);
    start(
        """
        - to: PARTNER/first?throwExceptionOnFailure=false
        - toD: PARTNER/got/${header.CamelHttpResponseCode}
        """,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).extracting(Call::path).containsExactly("/first", "/first", "/got/404");
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  void aWireTapNeitherLeaksHeadersNorFailsItsMessage() {
    rig.partner.answer(call -> Answer.status(call.path().equals("/tap") ? 500 : 200));
    start("- wireTap: { uri: PARTNER/tap }\n" + TO_PARTNER, IDEMPOTENT, QUICKLY);
    rig.queues().send("in", "a", Map.of("Authorization", "Bearer theirs"));
    rig.awaitSettled("in", 1);
    assertThat(rig.awaitCalls(2)).allMatch(call -> call.header("Authorization") == null);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @Test
  void aRefusedSideCallPausesItsPartnerEvenIfTheRouteAsksForReplies() {
    answer(401);
    start("- wireTap: { uri: 'PARTNER/tap?throwExceptionOnFailure=false' }", IDEMPOTENT, QUICKLY);

    sendAndSettle("a");
    rig.awaitCalls(1);
    until("the side call's end", () -> rig.gate("shop").inFlight() == 0);

    assertThat(rig.gate("shop").state()).hasToString("paused");
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @Test
  void anErrorInAStepIsNoSuccess() throws Exception {
    start(
        "- process: { ref: \"#class:" + Overflowing.class.getName() + "\" }\n" + TO_PARTNER,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a");
    assertThat(onlyDeadLetter("rejected").getStringProperty("triageError"))
        .contains("StackOverflowError");
    assertThat(calls()).isEmpty();
  }

  /** Camel wraps what a bean throws, but not what a processor does. */
  public static final class Overflowing implements Processor {
    @Override
    public void process(Exchange exchange) {
      throw new StackOverflowError();
    }
  }

  @Test
  void aStepThatCallsNoPartnerIsRetriedToo() {
    start(
        "- bean: { beanType: \"" + Steps.class.getName() + "\", method: failTwice }\n" + TO_PARTNER,
        IDEMPOTENT,
        QUICKLY);
    sendAndSettle("a");
    assertThat(Steps.RUNS).hasValue(3);
    assertThat(bodies()).containsExactly("a");
  }

  @Test
  void sqlAndFileEndpointsArePartners() throws Exception {
    rig.write(
        "db.camel.yaml",
        """
        - beans:
            - name: db
              type: org.sqlite.SQLiteDataSource
              properties: { url: "jdbc:sqlite:%s" }
        """
            .formatted(folder.resolve("shop.db")));
    start(
        """
        - to: "sql:create table if not exists orders (id text primary key)?dataSource=#db&noop=true"
        - to: "sql:insert into orders values (:#${body})?dataSource=#db"
        - to: "file:%s?fileName=${body}.txt"
        """
            .formatted(folder.resolve("out")),
        IDEMPOTENT,
        "order: strict\nafter-dead-letter: continue");
    sendAndSettle("a", "a");
    assertThat(folder.resolve("out/a.txt")).hasContent("a");
    assertThat(onlyDeadLetter("rejected").getStringProperty("triageError")).contains("UNIQUE");
  }

  @Test
  void aTimerRouteIsPlainCamel() {
    answer(500);
    rig.write(
        "tick.camel.yaml",
        Rig.route("timer:tick?repeatCount=2&delay=0&period=1", "- to: PARTNER/tick"));
    start(TO_PARTNER, IDEMPOTENT, QUICKLY);
    assertThat(rig.awaitCalls(2))
        .allMatch(call -> call.method().equals("GET") && call.key() == null);
  }
}

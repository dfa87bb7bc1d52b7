package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class VerifyIT {
  private static final int CHARGES = 400;
  private static final String ROUTES =
      """
      - from:
          uri: jms:queue:charges
          steps:
            - to: { id: charge, uri: BANK/bank/charges }
            - to: BANK/receipts
      - from:
          uri: direct:find-charge
          steps:
            - toD: BANK/bank/charges/${body}?httpMethod=GET&throwExceptionOnFailure=false
            - choice:
                when:
                  - simple: ${header.CamelHttpResponseCode} == 200
                    steps: [setHeader: { name: triageActed, constant: "true" }]
                  - simple: ${header.CamelHttpResponseCode} == 404
                    steps: [setHeader: { name: triageActed, constant: "false" }]
      """;
  private static final String SETTINGS =
      """
      partners:
        bank:
          url: BANK/bank/
          verify: direct:find-charge
          verify-after: 300ms
          circuit-after: 0
        mailer: { url: BANK/receipts, idempotent: true }
      feeds:
        charges: { order: none, retry: { attempts: 8, first-wait: 50ms } }
      """;

  private final Queue<String> charged = new ConcurrentLinkedQueue<>();
  private final Map<String, Integer> tries = new ConcurrentHashMap<>();
  private final AtomicInteger held = new AtomicInteger();
  private volatile Predicate<Call> holds = call -> false;
  private volatile CompletableFuture<Void> killed = new CompletableFuture<>();

  @Test
  void fourHundredChargesThroughLostRepliesBadGatewaysAndKillsAreEachMadeOnce(@TempDir Path folder)
      throws Exception {
    try (Partner bank = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      bank.answer(this::answer);
      triage.write("charges.camel.yaml", ROUTES.replace("BANK", bank.url()));
      triage.write("triage.yaml", SETTINGS.replace("BANK", bank.url()));
      holds = call -> call.path().equals("/bank/charges") && tries.size() > 150;
      triage.start().awaitReady();
      queues.sendAll("charges", CHARGES, (session, i) -> session.createTextMessage("" + i));

      // During first calls, during questions, and during the repeats that follow a "no".
      killAndStart(triage, call -> call.method().equals("GET"));
      killAndStart(
          triage, call -> call.path().equals("/bank/charges") && tries.get(call.body()) > 1);
      killAndStart(triage, call -> false);
      Shop.awaitEmpty(queues, "charges");

      List<String> all = IntStream.range(0, CHARGES).mapToObj(String::valueOf).toList();
      assertThat(charged).containsExactlyInAnyOrderElementsOf(all);
      assertThat(queues.peek("DLQ.charges")).isEmpty();
      assertThat(Shop.bodies(bank, "/receipts"))
          .hasSameElementsAs(all.stream().map(id -> "charge " + id).toList());
    }
  }

  private void killAndStart(TriageProcess triage, Predicate<Call> next) {
    Wait.until("calls in flight", () -> held.get() >= 8);
    assertThat(triage.kill()).isEqualTo(137);
    holds = call -> false;
    killed.complete(null);
    Wait.until("the partner to finish them", () -> held.get() == 0);
    killed = new CompletableFuture<>();
    holds = next;
    triage.start().awaitReady();
  }

  private Answer answer(Call call) {
    CompletableFuture<Void> kill = killed;
    Answer answer =
        call.method().equals("GET")
            ? find(call)
            : call.path().equals("/receipts") ? Answer.status(200) : charge(call.body());
    if (holds.test(call)) {
      held.incrementAndGet();
      kill.join();
      held.decrementAndGet();
    }
    return answer;
  }

  /**
   * Of five charges, one goes well at once, two are made with no reply to say so, and two are lost
   * first.
   */
  private Answer charge(String id) {
    int tried = tries.merge(id, 1, Integer::sum);
    int kind = Integer.parseInt(id) % 5;
    if (kind < 3 || tried > kind - 2) {
      charged.add(id);
      if (kind == 0 || kind == 3) {
        return Answer.status(201).body("charge " + id);
      }
    }
    return (kind + tried) % 2 == 0 ? Answer.hangUp() : Answer.status(502);
  }

  private Answer find(Call call) {
    String id = call.path().replaceFirst(".*/", "");
    return charged.contains(id) ? Answer.status(200).body("charge " + id) : Answer.status(404);
  }
}

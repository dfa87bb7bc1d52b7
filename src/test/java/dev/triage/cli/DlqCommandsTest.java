package dev.triage.cli;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.TriageProcess.Result;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the person on call does, through the commands and the whole app. */
class DlqCommandsTest {
  private static final String PARTNERS =
      """
      partners:
        shop: { url: "PARTNER/shop/", idempotent: true }
        bank: { url: "PARTNER/bank/", idempotent: false }
      """;

  @TempDir Path folder;
  private Rig rig;
  private Served served;

  @BeforeEach
  void prepare() {
    rig = new Rig(folder).settings(PARTNERS).feed("orders", "- to: PARTNER/shop/orders");
  }

  @AfterEach
  void stop() throws Exception {
    served.close();
  }

  private void start() throws Exception {
    served = Served.start(rig);
  }

  private Result run(String line) {
    return served.shell().run(line.split(" "));
  }

  private Result ok(String line) {
    Result result = run(line);
    assertThat(result.exit()).as("%s: %s%s", line, result.out(), result.err()).isZero();
    return result;
  }

  private JsonNode letters() {
    return ok("dlq list --json").json();
  }

  private String kill(String body, Answer answer) {
    until("earlier messages to be settled", () -> rig.status("orders").held() == 0);
    int settled = (int) (rig.status("orders").delivered() + rig.status("orders").deadLettered());
    rig.partner.answer(call -> answer);
    rig.queues().send("orders", body, Map.of("JMSXGroupID", "sku"));
    rig.awaitSettled("orders", settled + 1);
    rig.partner.answer(call -> Answer.status(200));
    return letters().get(letters().size() - 1).path("id").asText();
  }

  private void assertQueueIsWhatIsListed(int size) throws Exception {
    List<String> queued = new ArrayList<>();
    for (Message letter : rig.deadLetters("orders")) {
      queued.add(letter.getStringProperty("triageId"));
    }
    assertThat(queued).hasSize(size).hasSameElementsAs(letters().findValuesAsText("id"));
  }

  @Test
  void oneBadMappingIsAlertedOnceSeenFixedTriedAndReplayed() throws Exception {
    try (Partner webhook = Partner.start()) {
      rig.settings(
          PARTNERS
              + "feeds: { orders: { order: strict, after-dead-letter: continue } }\nalerts: { to: [\""
              + webhook.url()
              + "\"] }");
      rig.partner.answer(
          call ->
              call.header("X-Currency") == null
                  ? Answer.status(422).body("Order " + call.body() + " has no currency")
                  : Answer.status(200));
      start();
      rig.queues().sendAll("orders", 300, (session, i) -> session.createTextMessage("" + i));
      rig.awaitSettled("orders", 300);
      Rig.until("the alert", () -> !webhook.calls().isEmpty());

      JsonNode groups = ok("dlq groups --json").json();
      assertThat(groups).hasSize(1);
      assertThat(ok("dlq groups").out()).contains("300", "Order # has no currency");
      assertThat(ok("dlq list").out())
          .contains("The first 50 of 300")
          .doesNotContain("whole queue");
      assertThat(ok("dlq show " + groups.at("/0/sampleId").asText()).out())
          .contains("rejected 422", "POST " + rig.partner.url(), "has no currency", "ATTEMPT AT");
      String replay = "dlq replay --yes --group " + groups.at("/0/id").asText();

      Result early = run(replay);
      assertThat(early.exit()).isEqualTo(1);
      assertThat(early.out())
          .contains("Stopped", "Failed again: 1 ", "Returned without an attempt", ": 9 (");
      assertThat(rig.partner.calls()).hasSize(301);

      rig.feed(
          "orders", "- setHeader: { name: X-Currency, constant: EUR }\n- to: PARTNER/shop/orders");
      rig.restart();
      served.server().serve(rig.triage(), rig.data(), false, null);
      assertThat(ok(replay + " --dry-run").out()).contains("Would replay 300 dead letters");
      assertThat(ok(replay + " --limit 10").out()).contains("Delivered: 10");
      assertQueueIsWhatIsListed(290);
      // The first alert may have come early in the pile's growth: at 1, then at 10 and 100.
      assertThat(webhook.calls()).hasSizeLessThanOrEqualTo(3);
      assertThat(webhook.calls()).filteredOn(call -> call.body().contains("raised")).hasSize(1);
      assertThat(ok(replay + " --rate 500/s --note mended").out()).contains("Delivered: 290");

      assertThat(rig.partner.calls().stream().skip(301).map(Call::body))
          .isEqualTo(IntStream.range(0, 300).mapToObj(String::valueOf).toList());
      assertQueueIsWhatIsListed(0);
      assertThat(ok("audit").out()).contains("290 dead letters: --group", "mended");
    }
  }

  @Test
  void anOldPriceDoesNotOverwriteANewerOneUnlessForced() throws Exception {
    start();
    String id = kill("old", Answer.status(400));
    rig.queues().send("orders", "new", Map.of("JMSXGroupID", "sku"));
    rig.awaitSettled("orders", 2);

    assertThat(ok("dlq replay --all --dry-run").out()).contains("return as superseded");
    assertThat(run("dlq replay --yes " + id).out()).startsWith("Superseded and not replayed");
    assertThat(rig.partner.calls()).extracting(Call::body).containsExactly("old", "new");
    assertThat(letters().at("/0/reason").asText()).isEqualTo("superseded");
    assertQueueIsWhatIsListed(1);

    ok("dlq replay --yes --force " + id);
    assertThat(rig.partner.calls()).extracting(Call::body).containsExactly("old", "new", "old");
  }

  @Test
  void aNewerPriceDeliveredWhileTheReplayWaitsStillWins() throws Exception {
    start();
    String id = kill("old", Answer.status(400));
    CountDownLatch answer = new CountDownLatch(1);
    rig.partner.answer(
        call -> {
          Rig.until("leave to answer", () -> answer.getCount() == 0);
          return Answer.status(200);
        });
    rig.queues().send("orders", "new", Map.of("JMSXGroupID", "sku"));
    rig.awaitCalls(2);

    var replay = CompletableFuture.supplyAsync(() -> run("dlq replay --yes " + id));
    Rig.until("the replay to be held", () -> rig.status("orders").held() == 2);
    answer.countDown();

    assertThat(replay.get().out()).contains("Superseded");
    assertThat(rig.partner.calls()).extracting(Call::body).containsExactly("old", "new");
  }

  @Test
  void aReplayAfterAFailedReceiptChargesOnce() throws Exception {
    rig.feed("orders", "- to: PARTNER/bank/charges\n- to: PARTNER/shop/receipts");
    rig.partner.answer(
        call ->
            call.path().contains("bank") ? Answer.status(201).body("ch_1") : Answer.status(400));
    start();
    rig.queues().send("orders", "pay");
    rig.awaitSettled("orders", 1);
    rig.partner.answer(call -> Answer.status(200));

    ok("dlq replay --all --yes");

    assertThat(rig.partner.calls())
        .extracting(call -> call.path() + " " + call.body())
        .containsExactly("/bank/charges pay", "/shop/receipts ch_1", "/shop/receipts ch_1");
  }

  @Test
  void onlyAPlainlyRejectedCallGetsANewKey() throws Exception {
    rig.settings(
        PARTNERS + "feeds: { orders: { order: none, retry: { attempts: 2, first-wait: 1ms } } }");
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "rejected" -> Answer.status(400);
              case "exhausted" -> Answer.status(500);
              default -> keysOf("unsure").size() == 1 ? Answer.hangUp() : Answer.status(400);
            });
    start();
    List.of("rejected", "exhausted", "unsure").forEach(body -> rig.queues().send("orders", body));
    rig.awaitSettled("orders", 3);
    rig.partner.answer(call -> Answer.status(200));

    ok("dlq replay --all --yes");

    assertThat(keysOf("rejected")).hasSize(2).doesNotHaveDuplicates();
    assertThat(keysOf("exhausted")).hasSize(3).containsOnly(keysOf("exhausted").get(0));
    assertThat(keysOf("unsure")).hasSize(3).containsOnly(keysOf("unsure").get(0));
  }

  private List<String> keysOf(String body) {
    return rig.partner.calls().stream().filter(c -> c.body().equals(body)).map(Call::key).toList();
  }

  @Test
  void anUnknownOutcomeIsRepeatedOnlyOnceForEachConfirmation() throws Exception {
    rig.feed("orders", "- to: PARTNER/bank/charges");
    start();
    String id = kill("pay", Answer.hangUp());
    Rig.until(
        "the alert's advice", () -> run("status --json").out().contains("and ask the partner"));

    assertThat(run("dlq replay --all --yes --force").out()).contains("--confirm-unknown");
    assertThat(served.shell().pipe("y\ny\n", "dlq", "replay", id).exit()).isEqualTo(1);
    assertThat(rig.partner.calls()).hasSize(1);

    rig.partner.answer(call -> Answer.hangUp());
    assertThat(run("dlq replay --all --yes --confirm-unknown").out()).contains("Failed again: 1");
    rig.partner.answer(call -> Answer.status(200));
    assertThat(run("dlq replay --all --yes").exit()).isEqualTo(1);
    ok("dlq replay --all --yes --confirm-unknown");
    assertThat(keysOf("pay")).hasSize(3).containsOnly(keysOf("pay").get(0));
  }

  @Test
  void theLettersThatThePartnerActedOnGoOnFromAListWithItsReply() throws Exception {
    rig.feed("orders", "- to: PARTNER/bank/charges\n- to: PARTNER/shop/receipts");
    start();
    String listed =
        "\uFEFFID;\r\n\"%s\",\r\n%s\u00A0;\n"
            .formatted(kill("a", Answer.hangUp()), kill("b", Answer.status(502)));
    String last = kill("c", Answer.hangUp());
    Path ids = Files.writeString(folder.resolve("ids.txt"), listed);
    Path none = Files.writeString(folder.resolve("none.txt"), "\n");
    Path reply = Files.writeString(folder.resolve("reply.txt"), "paid é");

    String replay = "dlq replay --yes ";
    assertThat(run(replay + "--all --confirm-acted --ids-from " + none).err()).contains("no ids");
    assertThat(run(replay + "--all --confirm-acted --confirm-unknown").err()).contains("only one");
    assertThat(run(replay + "--all --reply " + reply).err()).contains("--confirm-acted");
    Path table = Files.writeString(folder.resolve("table.csv"), "id\n" + last + ",no\n");
    assertThat(run(replay + "--confirm-acted --ids-from " + table).err())
        .contains("table.csv:2: `no`");
    assertThat(ok(replay + "--all --dry-run --confirm-acted --reply " + reply).err())
        .contains("All 3 dead letters get the same reply");
    ok(replay + "--confirm-acted --ids-from " + ids);
    assertThat(letters().findValuesAsText("id")).containsExactly(last);
    ok(replay + last + " --confirm-acted --reply " + reply);

    assertThat(rig.partner.calls())
        .extracting(call -> call.path() + " " + call.body())
        .containsExactly(
            "/bank/charges a",
            "/bank/charges b",
            "/bank/charges c",
            "/shop/receipts a",
            "/shop/receipts b",
            "/shop/receipts paid é");
    assertThat(ok("audit").out()).contains("--confirm-acted");

    String forgot = kill("d", Answer.hangUp());
    rig.partner.answer(call -> Answer.status(call.body().equals("d") ? 400 : 200));
    assertThat(run(replay + forgot + " --confirm-acted").out()).contains("Failed again: 1");
    ok(replay + forgot + " --confirm-acted --reply " + reply);
    assertThat(rig.partner.calls().stream().skip(6).map(call -> call.path() + " " + call.body()))
        .containsExactly("/bank/charges d", "/shop/receipts d", "/shop/receipts paid é");
    String told = "delivered: bank had acted on a call of unknown outcome, said an operator.";
    until("the history", () -> ok("history " + last).out().contains(told));
  }

  @Test
  void anEditedBodyIsDeliveredAndTheOriginalStaysOnRecord() throws Exception {
    start();
    String id = kill("qty=-1", Answer.status(400));
    Path body = Files.writeString(folder.resolve("body.txt"), "qty=1");

    assertThat(served.shell().run("dlq", "replay", id, "-y", "--body", body.toString()).exit())
        .isZero();

    assertThat(rig.partner.calls().get(1).body()).isEqualTo("qty=1");
    assertThat(ok("dlq show " + id).out())
        .contains(
            "delivered", "no longer a dead letter", "Body before", "qty=-1", "Body after", "qty=1");
  }

  @Test
  void whatASenderOrPartnerWroteCannotActOnTheTerminal() throws Exception {
    String hostile = "a\033[2J\u009b\u202e\rb";
    start();
    String id = kill(hostile, Answer.status(400).body(hostile));

    for (String command : List.of("list", "groups", "export", "show " + id)) {
      for (String form : List.of("", " --json")) {
        assertThat(ok("dlq " + command + form).out())
            .doesNotContain("\033", "\u009b", "\u202e", "\r");
      }
    }
    assertThat(new ObjectMapper().readTree(ok("dlq export").out()).at("/body/text").asText())
        .isEqualTo(hostile);
  }

  @Test
  void mistakesChangeNothingAndSayWhatIsWrong() throws Exception {
    start();
    assertThat(ok("dlq list").out()).contains("no dead letters");
    String id = kill("one", Answer.status(400));

    for (String line :
        List.of(
            "show nope",
            "list --feed nope",
            "export --search nope",
            "replay --yes --reason expired",
            "discard --yes " + id + " nope",
            "discard --all")) {
      Result result = run("dlq " + line);
      assertThat(result.exit()).as(line).isEqualTo(1);
      assertThat(result.err())
          .as(line)
          .containsAnyOf("no dead letter", "No dead letter", "Nothing was");
    }
    for (String line :
        List.of(
            "discard --yes",
            "discard --yes --all --feed=",
            "discard --yes --limit 0",
            "list --bucket red",
            "list --since yesterday",
            "discard --yes --until never",
            "replay --all --yes --rate 0",
            "replay --all --yes --body nope")) {
      assertThat(run("dlq " + line).exit()).as(line).isEqualTo(2);
    }
    assertQueueIsWhatIsListed(1);

    assertThat(served.shell().pipe("y\n", "dlq", "discard", "--since", "1h").out())
        .contains("Discarded 1");
    assertQueueIsWhatIsListed(0);
  }

  @Test
  void aDiscardByAgeSparesWhatHoldsAKeyAndMayFindNothing() throws Exception {
    rig.feed("charges", "- to: PARTNER/shop/charges")
        .settings(PARTNERS + "feeds: { orders: { after-dead-letter: hold } }");
    start();
    String holder = kill("first", Answer.status(400));
    rig.partner.answer(call -> Answer.status(400));
    List.of("a", "b").forEach(body -> rig.queues().send("charges", body));
    rig.awaitSettled("charges", 2);

    assertThat(run("dlq list --until 1h").exit()).isEqualTo(1);
    assertThat(ok("dlq discard --until 30d --yes").out())
        .contains("No dead letter that matches is that old");
    assertThat(ok("dlq list --until 0s --json").json()).hasSize(3);
    assertThat(ok("dlq discard --until 0s --dry-run").out())
        .contains("Would discard 2 dead letters", "Spared");
    assertThat(ok("dlq discard --until 0s --limit 1 --yes").out())
        .contains("Discarded 1.", "Spared, because each holds its key");
    assertThat(served.shell().pipe("y\n", "dlq", "discard", "--until", "0s").out())
        .contains("Discarded 1.", "Spared");
    assertThat(letters().findValuesAsText("id")).containsExactly(holder);

    assertThat(served.shell().pipe("y\n", "dlq", "discard", "--key", "sku").out())
        .contains("Discarded 1.");
  }

  @Test
  void aDeadLetterHasItsTenantAndTheReplyOfTheLookupThatCausedIt() throws Exception {
    String lookup = "PARTNER/crm/customers";
    String caught =
        "- doTry: { steps: [ to: %s ], doCatch: [ { exception: [ java.lang.Exception ], steps: [ %s ] } ] }\n";
    String check = "- validate: { simple: \"${body} contains 'name'\" }";
    rig.settings(
            PARTNERS
                + "  crm: { url: PARTNER/crm/, idempotent: true, tenant: '${header.customer}' }")
        .feed("direct", "- enrich: { expression: { constant: " + lookup + " } }")
        .feed("checked", "- to: " + lookup + "?throwExceptionOnFailure=false\n" + check)
        .feed(
            "thrown",
            caught.formatted(
                lookup,
                "throwException: { exceptionType: java.lang.IllegalArgumentException, message: nobody }"))
        .feed("later", caught.formatted(lookup, "log: missed") + "- to: PARTNER/shop/orders")
        .feed(
            "parts",
            "- split: { tokenize: ',', steps: [ { validate: { simple: \"${body} == 'a'\" } }, { to: "
                + lookup
                + "?throwExceptionOnFailure=false } ] }");
    rig.partner.answer(
        call ->
            call.path().contains("crm")
                ? Answer.status(404).body("Customer is archived")
                : Answer.status(422).body("No address"));
    start();
    Map<String, JsonNode> shown = new HashMap<>();
    for (String feed : List.of("direct", "checked", "thrown", "later", "parts")) {
      rig.queues().send(feed, "a,b", Map.of("customer", "acme"));
      rig.awaitSettled(feed, 1);
      shown.put(feed, ok("dlq export --feed " + feed).json());
    }

    for (String feed : List.of("direct", "checked", "thrown")) {
      assertThat(shown.get(feed).path("reply").asText()).as(feed).isEqualTo("Customer is archived");
      assertThat(shown.get(feed).path("request").asText()).as(feed).contains("/crm/customers");
    }
    assertThat(shown.get("thrown").path("why").asText()).contains("Before that, crm answered 404.");
    assertThat(shown.get("later").path("reply").asText()).isEqualTo("No address");
    assertThat(shown.get("later").path("why").asText())
        .endsWith("crm answered 404: Customer is archived");
    assertThat(shown.get("parts").path("reply").asText()).isEmpty();
    assertThat(ok("dlq groups --feed thrown").out()).contains("nobody").doesNotContain("archived");
    assertThat(ok("dlq list --tenant acme --json").json().findValuesAsText("feed"))
        .containsExactly("direct");
    assertThat(rig.deadLetters("direct").get(0).getStringProperty("triageTenant"))
        .isEqualTo("acme");
  }
}

package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LettersPageTest extends PageTest {
  private List<Call> fixedCalls() {
    return calls().stream().filter(call -> call.path().contains("/v2/")).toList();
  }

  private static List<String> alerts(Partner hook, String kind) {
    return hook.calls().stream()
        .map(Call::body)
        .filter(it -> it.contains("\"kind\":\"" + kind))
        .toList();
  }

  @Test
  void atThreeInTheMorningOneAlertLeadsToTheCauseAndEveryOrderIsDeliveredOnce() throws Exception {
    Partner hook = otherServer();
    open(own -> own.settings(SETTINGS + "alerts: { to: ['%s/hook'] }".formatted(hook.url())));
    rig.partner.answer(
        call ->
            call.path().contains("/v2/")
                ? Answer.status(200)
                : Answer.status(422)
                    .body("sku is missing in order " + call.body().replaceAll("\\D", "")));
    List<String> orders =
        IntStream.rangeClosed(1, 1_200).mapToObj(i -> "{\"id\":" + i + "}").toList();
    shell.pipe(orders.stream().collect(Collectors.joining("\n")), "send", "orders", "--lines");
    browser.sees("1 thing needs attention", "1,200 dead letters on orders");
    browser.picture("overview");

    until("the alert", () -> !alerts(hook, "raised").isEmpty());
    browser.driver.get(Router.json().readTree(alerts(hook, "raised").get(0)).path("link").asText());
    browser.sees("1,200 dead letters in 1 group", "sku is missing in order #");
    browser.picture("letters");

    rig.feed("orders", "- to: PARTNER/warehouse/v2/orders");
    until(
        "the fixed route",
        () -> {
          shell.pipe("{\"probe\":true}", "send", "orders");
          until("its end", () -> rig.status("orders").held() == 0);
          return !fixedCalls().isEmpty();
        });
    shell.run("dlq", "discard", "--search", "probe", "--yes");

    browser.click("Replay these");
    browser.sees("1,200 of 1,200 dead letters would go back");
    browser.type("[name=who]", "ana");
    browser.picture("replay");
    browser.click("Try ten first");
    browser.sees("Replay done", "1,190 dead letters in 1 group");

    browser.click("Replay these");
    browser.type("[name=rate]", "20/s");
    browser.click("Replay 1,190");
    until("a paced replay to be under way", () -> fixedCalls().size() > 30);
    browser.sees("Replay by ana", "of 1,190");
    browser.picture("progress");
    browser.click("Cancel");
    browser.sees("Replay cancelled");

    browser.click("Replay these");
    browser.type("[name=note]", "mapping fixed");
    browser.click("Replay 1,");
    browser.sees("Replay done", "No dead letter matches");

    assertThat(
            fixedCalls().stream()
                .map(Call::body)
                .filter(body -> !body.contains("probe"))
                .sorted()
                .toList())
        .isEqualTo(orders.stream().sorted().toList());
    assertThat(rig.deadLetters("orders")).isEmpty();
    until("the notice", () -> !alerts(hook, "over").isEmpty());
    assertThat(alerts(hook, "raised")).hasSize(1);
    browser.click("Audit trail");
    browser.sees("ana", "10 dead letters", "mapping fixed");
    assertThat(browser.text("main")).contains("feed orders").doesNotContain("--");
    browser.picture("audit");
  }

  private void deadLetters(int count, IntFunction<String> body, IntFunction<String> key) {
    for (int i = 0; i < count; i++) {
      rig.queues().send("orders", body.apply(i), Map.of("JMSXGroupID", key.apply(i)));
    }
    until(
        "the dead letters",
        () -> rig.deadLetters("orders").size() == count && rig.status("orders").held() == 0);
  }

  @Test
  void groupsAndMatchesComeInPagesAndAnExactKeyIsFirst() throws Exception {
    open();
    visit("/letters");
    browser.sees("No dead letters");
    browser.picture("letters-empty");
    rig.partner.answer(
        call ->
            Answer.status(422)
                .body(
                    "{\"code\":%s,\"trace\":\"%s\"}"
                        .formatted(call.body().substring(0, 4), UUID.randomUUID())));
    deadLetters(
        30,
        i -> 1000 + i % 12 + " ".repeat(i == 0 ? 300_000 : 5_000) + "needle",
        i -> i == 29 ? "k-42" : "k-42" + i);

    browser.sees("30 dead letters in 12 groups", "1–10 of 12", "1–25 of 30");
    browser.picture("letters-pages");
    browser.click("Next");
    browser.sees("11–12 of 12");

    visit("/");
    browser.sees("12 things need attention", "8 more groups");
    browser.click("Review");
    browser.click("Discard these");
    browser.sees("3 dead letters will be removed");
    assertThat(browser.text("dialog .target")).contains("orders → warehouse", "422 {\"code\":100");
    browser.screen(Browser.PHONE, 400);
    assertThat(browser.find("dialog .danger").getRect())
        .as("the button is in view without scrolling")
        .matches(button -> button.y + button.height <= 400);
    assertThat(browser.find("nav").getRect().height).as("one line of tabs").isLessThan(60);
    browser.screen(Browser.DESKTOP, 900);
    visit("/letters");
    browser.sees("30 dead letters in 12 groups");

    browser.type(".search", "needle");
    browser.sees("29 dead letters", "The search may miss 1 dead letter");
    browser.type(".search", "k-42");
    browser.sees("30 dead letters", "Only the key k-42");
    assertThat(browser.text("tbody tr small")).isEqualTo("k-42");
    browser.picture("letters-search");
    browser.click("Only the key");
    browser.sees("1 dead letter in 1 group", "key: k-42");
    browser.find("[name=until] [value='1h']").click();
    browser.sees("No dead letter matches");

    visit("/letters?until=never");
    browser.sees("The dead letters cannot be listed", "not a valid time");
    browser.picture("letters-failing");
  }

  @Test
  void aReplayIsTriedCancelledAndCutShortAndADiscardByAgeSparesAHold() throws Exception {
    open(own -> own.settings(SETTINGS + "  charges: { order: strict }"));
    rig.partner.answer(call -> Answer.status(422).body("No stock"));
    deadLetters(60, i -> "order " + i, i -> "k" + Math.max(1, i));
    rig.queues().send("charges", "pay");
    rig.awaitSettled("charges", 1);
    rig.partner.answer(call -> Answer.status(200));
    rig.queues().send("orders", "newer", Map.of("JMSXGroupID", "k1"));
    rig.awaitSettled("orders", 61);

    visit("/letters?feed=orders");
    browser.click("Replay these");
    browser.sees("2 would return as superseded");
    browser.click("Try ten first");
    browser.sees("Replay done", "Delivered: 10.");

    shell.run("pause", "warehouse");
    browser.click("Replay these");
    browser.sees("2 would return as superseded");
    browser.find("[name=force]").click();
    until("the new plan", () -> browser.text("dialog .plan").endsWith("original order."));
    browser.click("Replay 50");
    browser.sees("20 of 50");
    browser.click("Cancel");
    browser.sees("Replay cancelled", "Left on the dead-letter queue: 30");
    assertThat(browser.text("#jobs")).doesNotContain("triage status");
    browser.picture("letters-cancelled");

    browser.click("Replay these");
    browser.type("[name=rate]", "1/h");
    browser.click("Replay 30");
    browser.sees("1 of 30");
    rig.restart();
    served.server().serve(rig.triage(), rig.data(), false, null);
    browser.driver.navigate().refresh();
    browser.sees("Replay interrupted", "sent back at least 1 of 30");
    browser.picture("letters-interrupted");
    browser.click("Dismiss");

    visit("/letters?until=0s");
    browser.click("Discard these");
    browser.sees("29 dead letters will be removed", "1 spared");
    browser.picture("letters-discard");
    browser.click("Discard 29");
    browser.sees("Discard done", "Spared, because each holds its key", "1 dead letter in 1 group");
    assertThat(browser.text("body")).doesNotContain("(the whole queue)", "Replay interrupted");
  }
}

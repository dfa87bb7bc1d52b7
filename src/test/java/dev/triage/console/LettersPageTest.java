package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import java.util.List;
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
    browser.picture("audit");
  }
}

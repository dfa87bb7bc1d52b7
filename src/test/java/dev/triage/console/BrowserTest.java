package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.MemoryBudget;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WindowType;

@Tag("system")
class BrowserTest {
  private static final String BROKEN = "- to: PARTNER/warehouse/v1/orders";
  private static final String MENDED = "- to: PARTNER/warehouse/v2/orders";

  private final Partner hook = Partner.start();
  private Rig rig;
  private Served served;
  private Shell shell;
  private Browser browser;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    rig =
        new Rig(folder)
            .feed("orders", BROKEN)
            .feed("charges", "- to: PARTNER/bank/charges")
            .settings(
                """
                partners:
                  warehouse: { url: PARTNER/warehouse/, idempotent: true }
                  bank: { url: PARTNER/bank/, idempotent: false }
                feeds:
                  orders: { retry: { attempts: 3, first-wait: 100ms } }
                alerts:
                  to: ["%s/hook"]
                """
                    .formatted(hook.url()));
    served = Served.start(rig);
    shell = served.shell();
    browser = new Browser(folder.resolve("profile"));
    browser.driver.get(shell.run("console").out().strip());
    browser.sees("Nothing needs attention");
  }

  @AfterEach
  void stop() throws IOException {
    try (hook;
        Served app = served;
        Browser open = browser) {
      assertThat(open.errors()).isEmpty();
      assertThat(app.rig().triage().ready()).isTrue();
    }
  }

  private List<Call> fixedCalls() {
    return rig.partner.calls().stream().filter(call -> call.path().contains("/v2/")).toList();
  }

  private List<String> alerts(String kind) {
    return hook.calls().stream()
        .map(Call::body)
        .filter(it -> it.contains("\"kind\":\"" + kind))
        .toList();
  }

  @Test
  void aHoldShowsHowManyWaitAndCanBeEnded() throws Exception {
    rig.partner.answer(call -> Answer.status(call.body().equals("bad") ? 400 : 200));
    rig.settings("feeds: { orders: { after-dead-letter: hold } }");
    until("the edit", () -> rig.triage().alerts().destinations().isEmpty());
    for (String body : List.of("bad", "second", "third")) {
      rig.queues().send("orders", body, Map.of("JMSXGroupID", "<b>acct</b>"));
    }
    browser.sees("behind a dead letter (2 messages)", "<b>acct</b>", "which holds its key");
    browser.picture("holds");
    browser.click("End hold");
    browser.sees("The dead letter stays");
    browser.driver.findElement(By.cssSelector("dialog button.primary")).click();
    browser.sees("Nothing is waiting");
    rig.awaitCalls(3);
  }

  @Test
  void messagesOnWaitQueuesAreCountedAndCanBeFoundByKey() throws Exception {
    rig.triage().controls().pause("warehouse", Rig.TESTER);
    String body = "x".repeat((int) MemoryBudget.FEED_BYTES / 100);
    for (int i = 0; i < 120; i++) {
      rig.queues().send("orders", body, Map.of("JMSXGroupID", "<b>acct</b>" + i % 3));
    }
    browser.sees("warehouse is paused (120 messages)", "messages on wait queues", "<b>acct</b>0");
    browser.screen(1280, 1500, "light");
    browser.picture("wait-queues");
    browser.type("input[type=search]", "nonesuch\n");
    browser.sees("No waiting message matches", "Search for its whole order key");
  }

  @Test
  void manyPausedTenantsAreOneAlertAndCanBeFoundAndResumed() throws Exception {
    rig.settings("partners: { crm: { url: PARTNER, tenant: '${header.customer}' } }");
    browser.sees("0 tenants");
    for (int i = 100; i < 160; i++) {
      rig.triage().controls().pause("crm/c" + i, Rig.TESTER);
    }
    browser.sees("1 thing needs attention", "60 tenants, 60 paused", "Tenants of crm", "crm/c100");
    browser.picture("tenants");
    assertThat(shell.run("status", "--limit", "2").out())
        .contains("crm/c101", "And 58 more of crm");
    assertThat(shell.run("status", "c159").out())
        .contains("crm/c159", "paused")
        .doesNotContain("c100");

    browser.click("Resume");
    browser.sees("Its messages are delivered again");
    browser.driver.findElement(By.cssSelector("dialog button.primary")).click();
    browser.sees("Nothing needs attention");
  }

  @Test
  void atThreeInTheMorningOneAlertLeadsToTheCauseAndEveryOrderIsDeliveredOnce() throws Exception {
    rig.partner.answer(
        call ->
            call.path().contains("/v2/")
                ? Answer.status(200)
                : Answer.status(422)
                    .body("sku is missing in order " + call.body().replaceAll("\\D", "")));
    List<String> orders =
        IntStream.rangeClosed(1, 4_000).mapToObj(i -> "{\"id\":" + i + "}").toList();
    shell.pipe(orders.stream().collect(Collectors.joining("\n")), "send", "orders", "--lines");
    browser.sees("1 thing needs attention", "4,000 dead letters on orders");
    browser.picture("overview");

    until("the alert", () -> !alerts("raised").isEmpty());
    browser.driver.get(Router.json().readTree(alerts("raised").get(0)).path("link").asText());
    browser.sees("4,000 dead letters in 1 group", "sku is missing in order #");
    browser.picture("letters");

    rig.feed("orders", MENDED);
    until(
        "the fixed route",
        () -> {
          shell.pipe("{\"probe\":true}", "send", "orders");
          until("its end", () -> rig.status("orders").held() == 0);
          return !fixedCalls().isEmpty();
        });
    shell.run("dlq", "discard", "--search", "probe", "--yes");

    browser.click("Replay these");
    browser.sees("4,000 of 4,000 dead letters would go back");
    browser.type("[name=who]", "ana");
    browser.picture("replay");
    browser.click("Try ten first");
    browser.sees("Replay done", "3,990 dead letters in 1 group");

    browser.click("Replay these");
    browser.type("[name=rate]", "20/s");
    browser.click("Replay 3,990");
    until("a paced replay to be under way", () -> fixedCalls().size() > 30);
    browser.sees("Replay by ana", "of 3,990");
    browser.picture("progress");
    browser.click("Cancel");
    browser.sees("Replay cancelled");

    browser.click("Replay these");
    browser.type("[name=note]", "mapping fixed");
    browser.click("Replay 3,");
    browser.sees("Replay done", "No dead letter matches");

    assertThat(
            fixedCalls().stream()
                .map(Call::body)
                .filter(body -> !body.contains("probe"))
                .sorted()
                .toList())
        .isEqualTo(orders.stream().sorted().toList());
    assertThat(rig.deadLetters("orders")).isEmpty();
    until("the notice", () -> !alerts("over").isEmpty());
    assertThat(alerts("raised")).hasSize(1);
    browser.click("Audit trail");
    browser.sees("ana", "10 dead letters", "mapping fixed");
    browser.picture("audit");
  }

  @Test
  void hostileTextStaysTextOnEveryPageAndAnEditedBodyKeepsItsLineEndings() throws Exception {
    String hostile = "<img src=x onerror=\"document.title='hit'\"><b>bold</b>\u202e";
    String shown = hostile.replace("\u202e", "\\u202e");
    rig.partner.answer(
        call -> Answer.status(call.body().startsWith("fixed") ? 200 : 503).body(hostile));
    rig.queues()
        .send(
            "orders", hostile + "\r\nsecond line", Map.of("JMSXGroupID", hostile, "note", hostile));

    browser.sees("1 dead letter on orders", "<img src=x");
    browser.click("Review");
    browser.find("td a.mono").click();
    browser.sees("Attempt 3", "then waited", shown + "\nsecond line");
    assertThat(browser.driver.findElements(By.cssSelector("main img, main b"))).isEmpty();
    browser.picture("letter");

    browser.click("Edit and replay");
    browser.type("textarea", "fixed\nsecond line");
    browser.type("[name=note]", "<b>bold</b>");
    browser.picture("edit");
    browser.click("Replay 1 dead letter");
    browser.sees("Replay done", "Before console edited it");
    assertThat(rig.partner.calls()).last().extracting(Call::body).isEqualTo("fixed\r\nsecond line");

    browser.click("Audit trail");
    browser.sees("<b>bold</b>");
    assertThat(browser.driver.getTitle()).doesNotContain("hit");
  }

  @Test
  void aChargeOfUnknownOutcomeNeedsItsOwnConfirmationAndBinaryShowsAsSuch() throws Exception {
    rig.partner.answer(call -> Answer.hangUp());
    shell.pipe(new byte[] {0, (byte) 0xFF, 0x10}, "send", "charges", "--binary");
    browser.click("Review");
    browser.find("td a.mono").click();
    browser.sees("00 ff 10", "binary", "The partner may have acted");

    browser.click("Replay");
    browser.sees("0 of 1 dead letter would go back");
    assertThat(browser.text("dialog .actions")).isEqualTo("Close");
    browser.find("[name=confirmUnknown]").click();
    browser.sees("1 of 1 dead letter would go back");
    browser.picture("unknown");
    browser.click("Close");

    browser.click("Discard");
    browser.click("Discard 1 dead letter");
    browser.sees("Discard done");
    assertThat(rig.deadLetters("charges")).isEmpty();
    assertThat(rig.partner.calls()).hasSize(1);
  }

  @Test
  void aDryRunNamesTheEarlierDeadLetterAndTheCallsThatKeepTheOldBody() throws Exception {
    rig.stop();
    rig.feed("orders", "- to: PARTNER/bank/charges\n" + BROKEN).start();
    served.server().serve(rig.triage(), rig.data(), false, null);
    rig.partner.answer(call -> Answer.status(call.path().contains("bank") ? 200 : 422));
    List.of("1", "2")
        .forEach(body -> rig.queues().send("orders", body, Map.of("JMSXGroupID", "k")));
    rig.awaitSettled("orders", 2);
    List<String> ids = shell.run("dlq", "list", "--json").json().findValuesAsText("id");

    browser.driver.get(served.server().url() + "/#/letter?id=" + ids.get(1));
    browser.click("Replay");
    browser.sees("0 of 1 dead letter would go back", "Replay or discard " + ids.get(0) + " first.");
    browser.picture("blocked");
    browser.click(ids.get(0));
    until("the earlier one", () -> browser.driver.getCurrentUrl().endsWith(ids.get(0)));
    browser.click("Edit and replay");
    browser.sees("1 of 1 dead letter would go back", "1 call had finished");
    browser.picture("old-body");
    browser.click("Replay 1 dead letter");
    browser.sees("keep the old body and are not made again: 1");
  }

  @Test
  void anOperatorPausesSkipsAndResumes() throws Exception {
    browser.clickBeside("warehouse", "Pause");
    browser.click("Pause");
    browser.sees("warehouse is paused");
    rig.queues().send("orders", "first", Map.of("JMSXGroupID", "order-41"));
    rig.queues().send("orders", "second", Map.of("JMSXGroupID", "order-42"));

    browser.clickBeside("order-41", "Skip");
    browser.sees("Skip order-41?");
    browser.click("Skip");
    browser.sees("1 dead letter on orders");
    browser.clickBeside("warehouse is paused", "Resume");
    browser.click("Resume");

    rig.awaitSettled("orders", 2);
    assertThat(rig.partner.calls()).map(Call::body).containsExactly("second");
  }

  @Test
  void anotherPortOfTheSameHostCanNeitherReadNorAct() throws Exception {
    hook.answer(call -> Answer.status(200).header("Content-Type", "text/html").body("<p>other"));
    browser.driver.get(hook.url());

    Object found =
        browser.driver.executeAsyncScript(
            """
            const [url, done] = arguments;
            fetch(url + '/api/pause', {method: 'POST', mode: 'no-cors', credentials: 'include', body: '{"name":"orders"}'})
              .catch(() => {})
              .then(() => fetch(url + '/api/status', {credentials: 'include'}))
              .then(answer => answer.text(), () => 'refused')
              .then(read => done([read, document.cookie, localStorage.length]));
            """,
            served.server().url());

    assertThat(found).isEqualTo(List.of("refused", "", 0L));
    assertThat(rig.triage().audit().latest(1)).isEmpty();
    assertThat(browser.errors()).anyMatch(error -> error.contains("CORS"));
  }

  @Test
  void signingOutRevokesTheSessionAndClearsTheOtherTabs() throws Exception {
    String replaced = session();
    String first = browser.driver.getWindowHandle();
    browser.clickBeside("warehouse", "Pause");
    browser.sees("Pause the partner warehouse?");
    browser.driver.switchTo().newWindow(WindowType.TAB).get(shell.run("console").out().strip());
    browser.sees("Nothing needs attention");
    String session = session();
    assertThat(statusWith(session)).isZero();
    until("the replaced session to end", () -> statusWith(replaced) != 0);

    browser.click("Sign out");

    until("the session to end", () -> statusWith(session) != 0);
    browser.driver.switchTo().window(first);
    browser.sees("Sign in");
    assertThat(browser.driver.getPageSource()).doesNotContain("warehouse");
  }

  private String session() {
    return (String) browser.driver.executeScript("return localStorage.getItem('triage.session')");
  }

  private int statusWith(String bearer) {
    return new Shell(Map.of("TRIAGE_URL", served.server().url(), "TRIAGE_TOKEN", bearer))
        .run("status")
        .exit();
  }

  @Test
  void emptyPagesExplainThemselvesAndSigningOutAsksForTheToken() throws Exception {
    assertThat(browser.driver.getCurrentUrl()).doesNotContain("code");
    browser.picture("overview-empty");
    browser.click("Dead letters");
    browser.sees("No dead letters");
    browser.picture("letters-empty");
    browser.driver.get(served.server().url() + "/#/letter?id=nonesuch");
    browser.sees("There is no dead letter nonesuch");
    browser.click("Audit trail");
    browser.sees("Nobody has done anything yet");
    browser.picture("audit-empty");

    browser.click("Sign out");
    browser.type("[name=token]", "wrong\n");
    browser.sees("not this instance's token");
    browser.picture("sign-in");
    browser.type("[name=token]", Files.readString(rig.data().resolve("token")));
    browser.sees("Nobody has done anything yet");

    served.server().close();
    browser.sees("Triage does not answer", "Out of date");
  }
}

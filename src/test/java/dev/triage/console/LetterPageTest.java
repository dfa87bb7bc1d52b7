package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class LetterPageTest extends PageTest {
  @Test
  void hostileTextStaysTextOnEveryPageAndAnEditedBodyKeepsItsLineEndings() throws Exception {
    open();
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
    browser.sees(
        "Replay done",
        "no longer a dead letter",
        "as console edited it\nfixed\nsecond line",
        "Before console edited it");
    browser.picture("letter-delivered");
    assertThat(calls()).last().extracting(Call::body).isEqualTo("fixed\r\nsecond line");

    browser.click("Audit trail");
    browser.sees("<b>bold</b>");
    assertThat(browser.driver.getTitle()).doesNotContain("hit");
  }

  @Test
  void aChargeOfUnknownOutcomeNeedsItsOwnConfirmationAndBinaryShowsAsSuch() throws Exception {
    open();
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
    assertThat(calls()).hasSize(1);
  }

  @Test
  void theChargesOnAListGoOnWithTheReplyThatAnOperatorGives() throws Exception {
    open();
    rig.partner.answer(call -> Answer.hangUp());
    List.of("a", "b", "c").forEach(body -> rig.queues().send("charges", body));
    Rig.until("three dead letters", () -> shell.run("dlq", "list", "--json").json().size() == 3);
    List<String> ids = shell.run("dlq", "list", "--json").json().findValuesAsText("id");

    visit("/letters");
    browser.click("Paste ids");
    browser.sees("Paste the ids");
    browser.find("[name=ids]").sendKeys(ids.get(0) + "\n" + ids.get(2));
    browser.sees("0 of 2 dead letters would go back");
    browser.find("[name=confirmUnknown]").click();
    browser.find("[name=confirmActed]").click();
    browser.sees("2 of 2 dead letters would go back");
    browser.find("[name=reply]").sendKeys("{}");
    browser.picture("acted");
    browser.click("Replay 2 dead letters");
    browser.sees("Replay done");

    assertThat(calls()).hasSize(3);
    assertThat(shell.run("dlq", "list", "--json").json().findValuesAsText("id"))
        .containsExactly(ids.get(1));
  }

  @Test
  void aDryRunNamesTheEarlierDeadLetterAndTheCallsThatKeepTheOldBody() throws Exception {
    open(own -> own.feed("orders", "- to: PARTNER/bank/charges\n" + ORDERS));
    rig.partner.answer(call -> Answer.status(call.path().contains("bank") ? 200 : 422));
    List.of("1", "2")
        .forEach(body -> rig.queues().send("orders", body, Map.of("JMSXGroupID", "k")));
    rig.awaitSettled("orders", 2);
    List<String> ids = shell.run("dlq", "list", "--json").json().findValuesAsText("id");

    visit("/letter?id=" + ids.get(1));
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
  void anEditOutlastsItsDialogAReloadAndAReplayThatTakesItsDeadLetter() throws Exception {
    open();
    rig.partner.answer(call -> Answer.status(422));
    List.of("first", "second", "third").forEach(body -> rig.queues().send("orders", body));
    until("three", () -> rig.deadLetters("orders").size() == 3 && rig.status("orders").held() == 0);
    List<String> ids = shell.run("dlq", "list", "--json").json().findValuesAsText("id");
    rig.partner.answer(call -> Answer.status(200));
    visit("/letters");
    browser.click("Replay all");
    browser.type("[name=rate]", "1/h");
    browser.click("Replay 3");
    browser.sees("1 of 3");

    visit("/letter?id=" + ids.get(1));
    browser.click("Edit and replay");
    browser.type("textarea", "mended");
    browser.driver.navigate().refresh();
    browser.sees("Your edit, which has not been sent");
    browser.click("Edit and replay");
    browser.sees("This is the edit that you had begun");
    browser.picture("letter-draft");
    browser.click("Replay 1 dead letter");
    browser.sees("Replay done", "Replay by console", "as console edited it\nmended");
    until("no draft", () -> !browser.text("main").contains("Your edit"));

    visit("/letter?id=" + ids.get(2));
    browser.sees("third");
    browser.click("Edit and replay");
    browser.type("textarea", "too late");
    browser.sees("1 of 1 dead letter would go back");
    shell.run("dlq", "replay", "--yes", ids.get(2));
    browser.click("Replay 1 dead letter");
    browser.sees("it is delivered");
    browser.click("Close");
    browser.sees("no longer a dead letter", "has not been sent\ntoo late");
    until("the end of the shell's replay", () -> browser.count("#jobs [data-state=running]") == 1);
    browser.click("Cancel");
    browser.sees("Replay cancelled");
  }

  @Test
  void aStepThatFailsAfterALookupShowsItsReply() throws Exception {
    open(
        own ->
            own.feed(
                "orders",
                "- to: PARTNER/warehouse/stock?throwExceptionOnFailure=false\n- validate: { simple: \"${body} contains 'sku'\" }"));
    rig.partner.answer(call -> Answer.status(404).body("That product was withdrawn"));
    rig.queues().send("orders", "order");
    browser.click("Review");
    browser.find("td a.mono").click();

    browser.sees(
        "warehouse answered 404", "The last response before the error\nThat product was withdrawn");
    browser.picture("letter-lookup");
  }
}

package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.MemoryBudget;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

class OverviewPageTest extends PageTest {
  @Test
  void aHoldShowsHowManyWaitAndCanBeEnded() throws Exception {
    open(own -> own.settings(SETTINGS + "  charges: { after-dead-letter: hold }"));
    rig.partner.answer(call -> Answer.status(call.body().equals("bad") ? 400 : 200));
    for (String body : List.of("bad", "second", "third")) {
      rig.queues().send("charges", body, Map.of("JMSXGroupID", "<b>acct</b>"));
    }
    browser.sees("behind a dead letter (2 messages)", "<b>acct</b>", "which holds its key");
    assertThat(browser.text("main")).contains("press End hold").doesNotContain("triage skip");
    browser.picture("holds");
    browser.click("End hold");
    browser.sees("End hold on <b>acct</b>?", "Dead letter", "The dead letter stays");
    browser.driver.findElement(By.cssSelector("dialog button.primary")).click();
    browser.sees("Nothing is waiting");
    rig.awaitCalls(3);
  }

  @Test
  void messagesOnWaitQueuesAreCountedAndCanBeFoundByKey() throws Exception {
    open();
    rig.triage().controls().pause("warehouse", Rig.TESTER);
    String body = "x".repeat((int) MemoryBudget.FEED_BYTES / 100);
    for (int i = 0; i < 120; i++) {
      rig.queues().send("orders", body, Map.of("JMSXGroupID", "<b>acct</b>" + i % 3));
    }
    browser.sees("warehouse is paused (120 messages)", "messages on wait queues", "<b>acct</b>");
    browser.picture("wait-queues");
    browser.type("input[type=search]", "nonesuch\n");
    browser.sees("No waiting message matches", "Search for its whole order key");
  }

  @Test
  void manyPausedTenantsAreOneAlertAndCanBeFoundAndResumed() throws Exception {
    open(own -> own.settings("partners: { crm: { url: PARTNER, tenant: '${header.customer}' } }"));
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
  void aSearchHasTheExactKeyFirstAndPagesAndKeepsItsPlace() throws Exception {
    open();
    shell.run("pause", "warehouse");
    for (int i = 420; i < 450; i++) {
      rig.queues().send("orders", "a", Map.of("JMSXGroupID", "42-" + i));
    }
    rig.queues().send("orders", "a", Map.of("JMSXGroupID", "42"));
    browser.sees("1–20 of 31", "press Resume");
    browser.type("input[type=search]", "42");
    until("the exact key", () -> browser.text("td.name .mono").equals("42"));
    browser.picture("search");

    browser.click("Next");
    browser.sees("21–31 of 31");
    browser.driver.executeScript("scrollTo(0, 300)");
    visit("/audit");
    browser.sees("What people did");
    browser.driver.navigate().back();
    browser.sees("21–31 of 31");
    until("the scroll", () -> browser.driver.executeScript("return scrollY").equals(300L));
    assertThat(browser.find("input[type=search]").getDomProperty("value")).isEqualTo("42");

    browser.screen(Browser.PHONE, 900);
    assertThat(browser.driver.findElements(By.cssSelector("td"))).allMatch(WebElement::isDisplayed);
    assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
        .isEqualTo((long) Browser.PHONE);
  }

  @Test
  void aRowStaysUnderThePointerWhileThoseAboveItComeAndGo() throws Exception {
    open();
    shell.run("pause", "warehouse");
    List.of("first", "second")
        .forEach(key -> rig.queues().send("orders", "a", Map.of("JMSXGroupID", key)));
    browser.sees("second", "(2 messages)");
    WebElement skip = browser.find("td.name ~ td button");
    WebElement second = skip.findElement(By.xpath("following::button"));
    browser.driver.executeScript("arguments[0].scrollIntoView()", second);
    new Actions(browser.driver).moveToElement(second).perform();

    shell.run("skip", rig.status("orders").waiting().get(0).id());
    browser.sees("1 dead letter on orders");
    new Actions(browser.driver).click().perform();

    browser.sees("Skip second?", "Correlation id");
    browser.picture("skip");
  }

  @Test
  void aPausedFeedShowsItsBacklogAndAStrictFeedItsMessagesOwnKeys() throws Exception {
    open(own -> own.settings(SETTINGS + "  charges: { order: strict }"));
    shell.run("pause", "feed:orders");
    rig.queues().sendAll("orders", 1_234, (session, n) -> session.createTextMessage("a"));
    browser.sees("1,234", "oldest ");

    rig.partner.answer(call -> Answer.status(400));
    List.of("k-1", "k-2")
        .forEach(key -> rig.queues().send("charges", "a", Map.of("JMSXGroupID", key)));
    browser.sees("Every message", "k-2", "which holds its feed", "Later messages of the feed");
    assertThat(browser.text("main")).doesNotContain("whole queue");
    browser.picture("backlog");
    String id = rig.status("charges").holds().get(0).id();
    assertThat(shell.run("dlq", "list").out() + shell.run("dlq", "show", id).out())
        .contains(id)
        .doesNotContain("whole queue");
  }

  @Test
  void anOperatorPausesSkipsAndResumes() throws Exception {
    open();
    browser.clickBeside("warehouse", "Pause");
    browser.click("Pause");
    browser.sees("warehouse is paused");
    rig.queues().send("orders", "first", Map.of("JMSXGroupID", "order-41"));
    rig.queues().send("orders", "second", Map.of("JMSXGroupID", "order-42"));
    // The alert moves the table when it comes.
    browser.sees("warehouse is paused (2 messages)", "order-41", "order-42");

    browser.clickBeside("order-41", "Skip");
    browser.sees("Skip order-41?");
    browser.click("Skip");
    browser.sees("1 dead letter on orders");
    browser.clickBeside("warehouse is paused", "Resume");
    browser.click("Resume");

    browser.sees("Nothing is waiting");
    until("the call", () -> !calls().isEmpty());
    assertThat(calls()).map(Call::body).containsExactly("second");
  }
}

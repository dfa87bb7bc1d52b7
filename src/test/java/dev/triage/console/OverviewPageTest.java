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

class OverviewPageTest extends PageTest {
  @Test
  void aHoldShowsHowManyWaitAndCanBeEnded() throws Exception {
    open(own -> own.settings(SETTINGS + "  charges: { after-dead-letter: hold }"));
    rig.partner.answer(call -> Answer.status(call.body().equals("bad") ? 400 : 200));
    for (String body : List.of("bad", "second", "third")) {
      rig.queues().send("charges", body, Map.of("JMSXGroupID", "<b>acct</b>"));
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
    open();
    rig.triage().controls().pause("warehouse", Rig.TESTER);
    String body = "x".repeat((int) MemoryBudget.FEED_BYTES / 100);
    for (int i = 0; i < 120; i++) {
      rig.queues().send("orders", body, Map.of("JMSXGroupID", "<b>acct</b>" + i % 3));
    }
    browser.sees("warehouse is paused (120 messages)", "messages on wait queues", "<b>acct</b>0");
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
  void anOperatorPausesSkipsAndResumes() throws Exception {
    open();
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

    browser.sees("Nothing is waiting");
    until("the call", () -> !calls().isEmpty());
    assertThat(calls()).map(Call::body).containsExactly("second");
  }
}

package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class HistoryPageTest extends PageTest {
  @Test
  void aMessageIsFoundByItsKeyAndHostileTextStaysText() throws Exception {
    open(own -> own.settings(SETTINGS + "history: { bodies: true }\n"));
    browser.click("History");
    browser.sees("The history is empty");
    browser.picture("history-empty");

    String hostile = "<img src=x onerror=\"document.title='hit'\"><b>bold</b>";
    Iterator<Integer> statuses = List.of(503, 400, 201).iterator();
    rig.partner.answer(
        call ->
            call.body().equals(hostile)
                ? Answer.status(statuses.next()).body(hostile)
                : Answer.status(200));
    for (int n = 0; n < 30; n++) {
      rig.queues().send("orders", "{}", Map.of("JMSXGroupID", "" + (n * 100 + 42)));
    }
    rig.awaitSettled("orders", 30);
    rig.queues().send("orders", hostile, Map.of("JMSXGroupID", hostile));
    browser.sees("dead lettered", hostile);
    browser.picture("history");
    browser.click("Older");
    browser.sees("Latest");
    assertThat(browser.count("tbody tr")).isEqualTo(6);

    browser.type("input.search", "42");
    until("the one match", () -> browser.count("tbody tr") == 1);
    assertThat(browser.text("tbody a")).isEqualTo("42");
    browser.type("input.search", "BOLD");
    browser.click("<img");
    browser.sees("Open the dead letter");
    shell.run("dlq", "replay", "--all", "--yes");
    browser.sees("POST warehouse: 503", "Dead-lettered", "Replay 1", "Delivered", "HTTP 400: <img");
    assertThat(browser.driver.findElements(By.cssSelector("main img, main b"))).isEmpty();
    browser.picture("message");
    browser.click("← History");
    browser.sees("What happened to each message");
    assertThat(browser.find("input.search").getDomProperty("value")).isEqualTo("BOLD");

    Jdbi history = Jdbi.create("jdbc:sqlite:" + rig.data().resolve("ledger-history.db"));
    long ago = System.currentTimeMillis() - 60_000;
    history.useHandle(
        db -> db.execute("INSERT INTO history_writers VALUES ('killed', ?, ?)", ago, ago + 4_000));
    browser.type("input.search", "nothing");
    browser.sees("There may be a gap", "No message matches", "See what is waiting");
    browser.picture("history-gap");
    history.useHandle(db -> db.execute("DROP TABLE history_index"));
    browser.sees("The history cannot be shown");
    browser.picture("history-failing");
  }
}

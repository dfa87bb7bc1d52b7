package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Shell;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WindowType;

class SignInPageTest extends PageTest {
  @Test
  void anotherPortOfTheSameHostCanNeitherReadNorAct() throws Exception {
    open();
    Partner hook = otherServer();
    var before = rig.triage().audit().latest(1);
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
    assertThat(rig.triage().audit().latest(1)).isEqualTo(before);
    assertThat(browser.errors()).anyMatch(error -> error.contains("CORS"));
  }

  @Test
  void signingOutRevokesTheSessionAndClearsTheOtherTabs() throws Exception {
    open();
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
    open(own -> {});
    assertThat(browser.driver.getCurrentUrl()).doesNotContain("code");
    browser.picture("overview-empty");
    browser.click("Dead letters");
    browser.sees("No dead letters");
    browser.picture("letters-empty");
    visit("/letter?id=nonesuch");
    browser.sees("There is no dead letter nonesuch");
    browser.click("Audit trail");
    browser.sees("Nobody has done anything yet");
    browser.picture("audit-empty");

    browser.click("Sign out");
    browser.type("[name=token]", "wrong\n");
    browser.sees("not a token of this instance");
    browser.picture("sign-in");
    browser.type("[name=token]", Files.readString(rig.data().resolve("token")));
    browser.sees("Nobody has done anything yet");

    served.server().close();
    browser.sees("Triage does not answer", "Out of date", "What you see may be out of date");
    browser.click("Dead letters");
    browser.sees("Messages that Triage gave up on", "This page could not be loaded");
  }
}

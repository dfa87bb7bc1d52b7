package dev.triage.console;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.camel.util.FileUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A test of the console in a browser, which begins with one of the {@code open} methods. All such
 * tests share one browser. A script error fails the test.
 */
@Tag("system")
abstract class PageTest {
  static final String ORDERS = "- to: PARTNER/warehouse/v1/orders";
  static final String SETTINGS =
      """
      partners:
        warehouse: { url: PARTNER/warehouse/, idempotent: true }
        bank: { url: PARTNER/bank/, idempotent: false }
      feeds:
        orders: { retry: { attempts: 3, first-wait: 100ms } }
      """;

  Browser browser;
  Served served;
  Rig rig;
  Shell shell;

  private final List<Partner> servers = new ArrayList<>();
  private Shared shared;
  private int earlierCalls;

  @RegisterExtension
  final BeforeEachCallback before =
      test -> {
        shared =
            test.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Shared.class);
        browser = shared.browser;
      };

  @RegisterExtension
  final AfterEachCallback after = test -> end(test.getExecutionException().isEmpty());

  /**
   * Signs in to the shared app, which has the feeds {@code orders} and {@code charges}. It has no
   * pause, no dead letter and no message. Its audit trail and counts include earlier tests.
   */
  void open() throws IOException {
    if (shared.app == null) {
      shared.app = shared.start(own -> {});
    }
    signIn(shared.app);
  }

  /** Signs in to a new app, for a test that needs other routes or settings, or an empty ledger. */
  void open(Consumer<Rig> changes) throws IOException {
    signIn(shared.start(changes));
  }

  private void signIn(Served app) {
    served = app;
    rig = app.rig();
    shell = app.shell();
    earlierCalls = rig.partner.calls().size();
    browser.driver.get(shell.run("console").out().strip());
    browser.sees("Nothing needs attention");
  }

  void visit(String page) {
    browser.driver.get(served.server().url() + "/#" + page);
  }

  /** The partner's calls during this test. */
  List<Call> calls() {
    return rig.partner.calls().stream().skip(earlierCalls).toList();
  }

  /** One more server on loopback, until the test ends. */
  Partner otherServer() {
    Partner server = Partner.start();
    servers.add(server);
    return server;
  }

  private void end(boolean passed) throws IOException {
    List<String> errors = browser.errors();
    browser.reset();
    servers.forEach(Partner::close);
    if (served == null) {
      return;
    }
    boolean ready = rig.triage().ready();
    boolean reuse = passed && served.equals(shared.app);
    if (served.equals(shared.app)) {
      shared.app = null;
    }
    if (reuse) {
      empty();
      shared.app = served;
    } else {
      served.close();
    }
    assertThat(errors).isEmpty();
    assertThat(ready).isTrue();
  }

  private void empty() {
    rig.partner.answer(call -> Answer.status(200));
    List.of("orders", "charges", "warehouse", "bank").forEach(name -> shell.run("resume", name));
    until(
        "every message to be settled",
        () ->
            rig.triage().status(null, 0).feeds().stream()
                .allMatch(feed -> feed.held() + feed.onWaitQueues() == 0));
    shell.run("dlq", "discard", "--all", "--yes");
  }

  private static final class Shared implements AutoCloseable {
    private final Path folder = Files.createTempDirectory("triage-pages");
    private final Browser browser = new Browser(folder.resolve("profile"));
    private Served app;

    Shared() throws IOException {}

    Served start(Consumer<Rig> changes) throws IOException {
      Rig rig =
          new Rig(Files.createTempDirectory(folder, "app"))
              .feed("orders", ORDERS)
              .feed("charges", "- to: PARTNER/bank/charges")
              .settings(SETTINGS);
      changes.accept(rig);
      return Served.start(rig);
    }

    @Override
    public void close() throws IOException {
      browser.close();
      if (app != null) {
        app.close();
      }
      FileUtil.removeDir(folder.toFile());
    }
  }
}

package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.triage.camel.uri.EndpointSteps;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Served;
import dev.triage.testing.Verifier;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Runs the example in docs/webhooks.md, from the page's own text. */
class WebhooksPageTest extends OnRig {
  private static final Pattern FILE = Pattern.compile("(?s)```yaml\n# routes/(\\S+)\n(.*?)```");

  private void writeExample(boolean allowPrivate) throws IOException {
    FILE.matcher(Files.readString(Path.of("docs/webhooks.md")))
        .results()
        .forEach(
            file ->
                rig.write(
                    file.group(1),
                    allowPrivate
                        ? file.group(2).replace("# allow-private", "allow-private")
                        : file.group(2)));
  }

  private void writeSecret(String customer) {
    rig.write("../secrets/" + customer, Verifier.secret(customer) + "\n");
  }

  private void send(String customer, String body, String server) {
    rig.queues()
        .send("webhooks", body, Map.of("customer", customer, "url", server + "/" + customer));
  }

  @Test
  void eachCustomerGetsItsEventsSignedAndInOrderWhateverTheOthersDo() throws IOException {
    Set<String> down = ConcurrentHashMap.newKeySet();
    down.add("acme");
    List<String> accepted = new CopyOnWriteArrayList<>();
    rig.partner.answer(
        call -> {
          String customer = call.path().substring(1);
          if (down.contains(customer)) {
            return Answer.status(503);
          } else if (!new Verifier(Verifier.secret(customer)).accepts(call)) {
            return Answer.status(401);
          }
          accepted.add(call.body());
          return Answer.status(204);
        });
    writeExample(true);
    writeSecret("acme");
    writeSecret("bolt");
    rig.start();

    for (String event : List.of("acme 1", "acme 2", "cory 1", "bolt 1", "bolt 2")) {
      send(event.substring(0, 4), event, rig.partner.url());
    }
    rig.awaitSettled("webhooks", 2);
    until("acme's failure", () -> bodies().contains("acme 1"));
    until(
        "cory's pause",
        () ->
            rig.triage().alerts().open().stream()
                .anyMatch(it -> it.text().contains("secrets/cory does not exist")));
    assertThat(accepted).containsExactly("bolt 1", "bolt 2");
    assertThat(calls()).extracting(Call::path).doesNotContain("/cory");

    down.clear();
    writeSecret("cory");
    rig.awaitSettled("webhooks", 5);
    assertThat(accepted).hasSize(5).contains("cory 1").containsSubsequence("acme 1", "acme 2");
  }

  @Test
  void asItIsWrittenItCallsNothingOnThisMachine() throws IOException, JMSException {
    writeExample(false);
    writeSecret("acme");
    rig.start();

    for (String host :
        List.of("127.0.0.1", "localhost", "2130706433", "[::1]", "[::ffff:127.0.0.1]")) {
      send("acme", host, rig.partner.url().replace("127.0.0.1", host));
    }
    rig.awaitSettled("webhooks", 5);

    assertThat(calls()).isEmpty();
    assertThat(rig.deadLetters("webhooks")).hasSize(5);
    for (Message letter : rig.deadLetters("webhooks")) {
      assertThat(letter.getStringProperty("triageReason")).isEqualTo("rejected");
      assertThat(letter.getStringProperty("triageWhy")).contains("not public", "allow-private");
    }
  }

  @Test
  void aMessageWithoutAUrlIsADeadLetter() throws IOException, JMSException {
    writeExample(true);
    writeSecret("acme");
    rig.start();
    rig.queues().send("webhooks", "none", Map.of("customer", "acme"));
    rig.queues().send("webhooks", "empty", Map.of("customer", "acme", "url", ""));
    rig.awaitSettled("webhooks", 2);

    assertThat(rig.deadLetters("webhooks")).hasSize(2);
    for (Message letter : rig.deadLetters("webhooks")) {
      assertThat(letter.getStringProperty("triageReason")).isEqualTo("unreadable");
      assertThat(letter.getStringProperty("triageWhy"))
          .contains("${header.url} is missing or empty");
    }
  }

  @Test
  void aTenantsNameWithoutItsHostIsExplained() throws Exception {
    writeExample(true);
    writeSecret("acme");
    try (Served served = Served.start(rig)) {
      assertThat(served.shell().run("status").out())
          .contains("ok: 0 tenants")
          .doesNotContain("at once");
      send("acme", "one", rig.partner.url());
      rig.awaitSettled("webhooks", 1);
      String gate = rig.partner.url().replace("http://", "customers/") + "/acme";

      assertThat(served.shell().run("pause", "customers/acme").err())
          .contains("is named customers/HOST:PORT/TENANT", "Tenants that match: " + gate + ".");
      assertThat(served.shell().run("resume", "customers/bolt").err())
          .contains("customers/HOST:PORT/TENANT")
          .doesNotContain("that match");
      assertThat(served.shell().run("pause", gate).out()).contains("is paused");
    }
  }

  @Test
  void aWireTapWithoutAUsableUrlWarnsAndItsMessageGoesOn() {
    start("- wireTap: { uri: '${header.url}' }\n" + TO_PARTNER, IDEMPOTENT, "");
    List<String> warnings = new CopyOnWriteArrayList<>();
    var log =
        new AppenderBase<ILoggingEvent>() {
          @Override
          protected void append(ILoggingEvent event) {
            warnings.add(event.getFormattedMessage());
          }
        };
    Logger logger = (Logger) LoggerFactory.getLogger(EndpointSteps.class);
    logger.setLevel(Level.WARN); // A command that another test ran has turned the log off.
    log.start();
    logger.addAppender(log);
    try {
      rig.queues().send("in", "bad", Map.of("url", "not-a-url"));
      rig.queues().send("in", "none");
      rig.awaitSettled("in", 2);
      until("the warnings", () -> warnings.size() == 2);
    } finally {
      logger.detachAppender(log);
    }

    assertThat(warnings)
        .anyMatch(it -> it.contains("'not-a-url'"))
        .anyMatch(it -> it.contains("missing or empty"));
    assertThat(bodies()).containsExactlyInAnyOrder("bad", "none");
  }
}

package dev.triage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.alert.Vendor;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Shell;
import dev.triage.util.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertCommandTest {
  private final Vendor vendor = new Vendor();
  private Rig rig;
  private Shell shell;

  @BeforeEach
  void writeARoute(@TempDir Path folder) {
    rig = new Rig(folder).feed("orders", "- to: PARTNER");
    String routes = rig.routes().toString();
    shell =
        new Shell(
            Map.of("TRIAGE_ROUTES", routes, "URL", vendor.server.url(), "KEY", Vendor.ROUTING_KEY));
  }

  @AfterEach
  void stop() throws IOException {
    vendor.close();
    rig.close();
  }

  @Test
  void eachDestinationGetsOneAlertAndAFailureSetsTheExitStatus() {
    rig.write("relay.camel.yaml", Rig.route("direct:alerts", "- to: PARTNER"));
    rig.settings(
        """
        alerts:
          to:
            - "{{env:URL}}/google-chat/a-secret-path"
            - { url: "{{env:URL}}/google-chat", format: google-chat }
            - { url: "{{env:URL}}/teams", format: teams }
            - { url: "{{env:URL}}/discord", format: discord }
            - { url: "{{env:URL}}/pagerduty", routing-key: "{{env:KEY}}" }
            - { url: "{{env:UNSET:}}", routing-key: "{{env:UNSET:}}" }
            - direct:alerts
            - jms:queue:alerts
        """);

    var result = shell.run("alert", "test");

    assertThat(result.out().replace(vendor.server.url(), "URL").replaceAll(" +", " ").lines())
        .containsExactly(
            "DESTINATION FORMAT RESULT ANSWER",
            "URL #1 json failed it answered 400: Needs text and no unknown name",
            "URL #2 google-chat ok it answered 200",
            "URL #3 teams ok it answered 202",
            "URL #4 discord ok it answered 200",
            "URL #5 pagerduty ok it answered 202; the test's incident is resolved",
            "direct:alerts json ok it took the alert",
            "jms:queue:alerts json failed it is on the broker, so name that with --broker");
    assertThat(result.exit()).isEqualTo(1);
    assertThat(vendor.accepted).hasSize(5);
    assertThat(vendor.incidents).isEmpty();
    assertThat(rig.partner.calls()).singleElement().asString().contains("This is a test");
  }

  @Test
  @Tag("system")
  void anIncidentIsResolvedThroughALostReplyAndARateLimitAndAQueueGetsItsAlert() {
    rig.settings(
        """
        alerts:
          to: [{ url: "{{env:URL}}/pagerduty", routing-key: "{{env:KEY}}" }, "jms:queue:alerts"]
        """);
    String[] command = {"alert", "test", "--json", "--broker", rig.brokerUrl()};
    AtomicInteger calls = new AtomicInteger();
    vendor.server.answer(
        call -> calls.incrementAndGet() == 2 ? Answer.status(429) : vendor.answer(call));

    var limited = shell.run(command);

    assertThat(limited.exit()).as(limited.out()).isZero();
    assertThat(Json.read(limited.out(), JsonNode.class).findValuesAsText("ok"))
        .containsExactly("true", "true");
    assertThat(rig.queues().peek("alerts")).hasSize(1);
    assertThat(vendor.incidents).isEmpty();

    vendor.server.answer(
        call -> {
          Answer answer = vendor.answer(call);
          return call.body().contains("\"trigger\"") ? Answer.hangUp() : answer;
        });

    assertThat(shell.run(command).exit()).isEqualTo(1);
    assertThat(vendor.accepted).hasSize(4);
    assertThat(vendor.incidents).isEmpty();
  }

  @Test
  void aPastedAddressKeepsItsSignatureAndTwoInOneEntryAreRefused() {
    rig.settings("alerts: { to: 'PARTNER/hook?a=1&amp;sig=2' }");
    assertThat(shell.run("alert", "test").out()).doesNotContain("#");
    assertThat(rig.partner.calls()).singleElement().asString().contains("a=1&sig=2");

    rig.settings("alerts: { to: 'PARTNER/one?a=1,PARTNER/two' }");
    assertThat(shell.run("alert", "test").err()).contains("has several addresses");
    assertThat(rig.partner.calls()).hasSize(1);
  }

  @Test
  void withNoDestinationItSaysWhereToSetOne() {
    var result = shell.run("alert", "test");

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains("alerts.to");
  }
}

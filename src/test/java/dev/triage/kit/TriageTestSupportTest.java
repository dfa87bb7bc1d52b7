package dev.triage.kit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.sandbox.QueuedMessage;
import dev.triage.sandbox.Request;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import java.nio.file.Path;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.camel.Processor;
import org.apache.camel.spi.Registry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class TriageTestSupportTest extends TriageTestSupport {
  private static final Set<List<Duration>> WAITS_OF_EACH_RUN = new HashSet<>();

  private final Partner local = Partner.start();
  private final String port = local.url().replaceFirst(".*:", "");

  @Override
  protected Path routesFolder() {
    return Path.of("src/test/resources/kit");
  }

  @Override
  protected Map<String, String> environment() {
    return Map.of("LOCAL_URL", local.url(), "LOCAL_PORT", port);
  }

  @Override
  protected Set<String> realPartners() {
    return Set.of("local");
  }

  @Override
  protected Properties useOverridePropertiesWithPropertiesComponent() {
    Properties properties = new Properties();
    properties.setProperty("region", "south");
    return properties;
  }

  @Override
  protected void bindToRegistry(Registry registry) {
    registry.bind("prices", "of the test");
    registry.bind("label", "of the test");
    registry.bind("database", new DriverManagerDataSource("jdbc:none:"));
    Processor sender = exchange -> template.send(local.url() + "/shop/own", exchange);
    registry.bind("sender", sender);
  }

  @AfterEach
  void onlyTheRealPartnerWasCalled() {
    local.close();
    assertThat(local.calls()).extracting(Call::target).isSubsetOf("/real/notes");
  }

  @Test
  void missingSecretsHaveStandInsAndARefusedOnePausesThePartner() {
    partner("shop").replies(status(401));
    template.sendBody("jms:queue:plain", "1");
    advance(Duration.ofDays(7));
    assertThat(history()).containsSubsequence("A message is sent to plain.", "gets 401.");

    Request request = requests().get(0);
    assertThat(request.headers())
        .containsEntry("Authorization", "Bearer stand-in-token")
        .containsEntry("X-Region", "south")
        .containsEntry("webhook-timestamp", "1893456000");
    assertThat(request.toString()).contains("X-Api-Key: ***").doesNotContain("stand-in-token");
    assertThat(waiting()).singleElement().asString().contains("shop, which is paused");

    partner("shop").replies(ok());
    resume("shop");
    assertThat(delivered()).isEqualTo(1);
  }

  @RepeatedTest(2)
  void aCircuitOpensAndItsProbesUseUpNoReply() {
    partner("shop").replies(refused(), refused(), status(503), ok());
    send("plain", "1");
    send("plain", "2");
    send("plain", "3");
    assertThat(waiting()).last().asString().contains("whose circuit is open");

    advanceUntilIdle();
    assertThat(delivered()).isEqualTo(3);
    assertThat(requests()).hasSize(6);
    WAITS_OF_EACH_RUN.add(waits());
    assertThat(WAITS_OF_EACH_RUN).as("jitter is the same in every run").hasSize(1);
  }

  @Test
  void aDeadLetterHoldsAStrictFeedUntilItIsReplayedOrDiscarded() {
    partner("shop").replies(request -> status(request.body().equals("3") ? 200 : 400));
    List.of("1", "2", "3").forEach(body -> send("held", body));
    advance(ofHours(1));
    assertThat(waiting()).hasSize(2).allMatch(line -> line.contains(deadLetter().id()));

    discard(deadLetter());
    partner("shop").replies(ok());
    replay(deadLetter());
    assertThat(requests()).extracting(Request::body).containsExactly("1", "2", "2", "3");
  }

  @Test
  void camelsOwnThreadsAndABlockingBeanKeepToTheClock() {
    send("threads", "a,b,c", Map.of("urgent", true));
    send("threads", "d");
    assertThat(partner("localhost:" + port).requests()).hasSize(2);
    assertThat(partner("shop").requests()).isEmpty();

    advance(ofHours(1));
    assertThat(partner("shop").requests())
        .extracting(Request::body)
        .containsExactly("a", "d", "b", "c");
    assertThat(queue("done")).extracting(QueuedMessage::body).containsExactly("of the test");
    assertThat(waiting()).containsExactly("A message of selected does not match its selector.");

    partner("shop").replies(status(503).after(ofSeconds(5)), ok());
    send("blocking", "x");
    advance(ofSeconds(4));
    assertThat(waits()).isEmpty();
    advanceUntilIdle();
    assertThat(requests()).filteredOn(it -> it.path().equals("/shop/own")).hasSize(2);
    assertThat(deadLetters()).isEmpty();

    send("threads", "still delayed when the test ends");
    assertThat(waiting()).contains("A message of threads is in a call or a step that takes time.");
  }

  @Test
  void otherEndpointsAreScriptedAndOnlyARealPartnerIsCalled() {
    partner("file").replies(ok().body("stock.csv"));
    partner("sql")
        .replies(
            exception(new SQLTransientConnectionException("down", "08001")),
            ok().body(List.of(Map.of("sku", "A-1"))));
    send("others", "x");
    send("hooks", "http://localhost:" + port + "/private");
    advanceUntilIdle();

    assertThat(partner("sql").requests())
        .extracting(Request::body)
        .containsExactly("stock.csv", "stock.csv");
    assertThat(partner("smtp").request().body()).isEqualTo("A-1");
    assertThat(partner("remote").request().body()).isEqualTo("A-1");
    assertThat(local.calls()).extracting(Call::body).containsExactly("A-1");
    assertThat(deadLetter().error()).contains("not a public name");
    assertThat(Path.of("no-such-folder")).doesNotExist();
  }

  @Test
  void eachFeedOfATopicHasItsOwnKeysAndDeadLetters() {
    partner("shop").replies(status(400), ok());
    publish("prices.eu", "1", Map.of("urgent", true));
    assertThat(requests())
        .extracting(Request::body)
        .containsExactly("to topic://prices.eu", "of the test");
    assertThat(requests()).extracting(it -> it.header("Idempotency-Key")).doesNotHaveDuplicates();

    replay(deadLetter());
    template.sendBody("jms:topic:prices.eu", "2");
    send("urgent", "3");
    assertThat(requests())
        .extracting(Request::path)
        .containsExactly("/shop/all", "/shop/urgent", "/shop/all", "/shop/all", "/shop/urgent");
    assertThatThrownBy(() -> publish("price", "")).hasMessageContaining("prices.*, prices.eu");
  }

  @Test
  void aMistakeInATestIsNamed() {
    assertThatThrownBy(() -> partner("shopp")).hasMessageContaining("Did you mean `shop`?");
    assertThatThrownBy(() -> send("plan", "")).hasMessageContaining("Did you mean `plain`?");
    assertThatThrownBy(() -> send("plain", 7)).hasMessageContaining("not a java.lang.Integer");
    assertThatThrownBy(() -> partner("local").replies(ok())).hasMessageContaining("real partners");

    partner("shop").replies(status(503), ok());
    send("plain", "1");
    assertThatThrownBy(this::deadLetter).hasMessageContaining("waits for its next attempt, in ");
    assertThat(history()).contains("/shop/plain gets 503.", "Attempt 1 of 12");

    partner("shop").replies(request -> null);
    assertThatThrownBy(this::advanceUntilIdle).hasMessageContaining("The script of shop failed");
    partner("sql").replies(status(503));
    assertThatThrownBy(() -> send("others", "x")).hasMessageContaining("its endpoint is not HTTP");
  }
}

package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Spring XML route and a Java route, as Camel 2 had them, with no triage.yaml. */
@Tag("system")
class MovedRoutesIT {
  private static final String XML =
      """
      <beans xmlns="http://www.springframework.org/schema/beans">
        <bean id="broker" class="org.apache.activemq.camel.component.ActiveMQComponent">
          <property name="brokerURL" value="tcp://old-broker.invalid:61616"/>
          <property name="transacted" value="true"/>
        </bean>
        <camelContext xmlns="http://camel.apache.org/schema/spring" errorHandlerRef="failures">
          <errorHandler id="failures" type="DeadLetterChannel" deadLetterUri="broker:queue:xml.failed">
            <redeliveryPolicy maximumRedeliveries="-1" redeliveryDelay="200"/>
          </errorHandler>
          <route>
            <from uri="broker:queue:xml"/>
            <transacted/>
            <setHeader headerName="X-Edition"><constant>EDITION</constant></setHeader>
            <to uri="PARTNER/xml/charge"/>
            <to uri="PARTNER/xml/ship?httpClient.soTimeout=20000"/>
          </route>
        </camelContext>
      </beans>
      """;
  private static final String JAVA =
      """
      @org.springframework.stereotype.Component
      public class Orders extends org.apache.camel.builder.RouteBuilder {
        @Override
        public void configure() {
          errorHandler(deadLetterChannel("amq:java.failed").maximumRedeliveries(1000).redeliveryDelay(200));
          from("amq:java?transacted=true")
              .setHeader("X-Edition", constant("EDITION"))
              .to("PARTNER/java/charge")
              .to("PARTNER/java/ship");
        }
      }
      """;
  private static final List<String> FEEDS = List.of("xml", "java");

  /** The status with which each order's shipment is refused. */
  private final Map<String, Integer> refused =
      new ConcurrentHashMap<>(Map.of("bad", 400, "busy", 429));

  @AutoClose private final Partner partner = Partner.start();
  @TempDir Path folder;

  @Test
  void theyRunThroughARetryARejectionAnEditAKillAndAReplay() {
    partner.answer(
        call ->
            Answer.status(
                    call.path().endsWith("ship") ? refused.getOrDefault(call.body(), 200) : 200)
                .body(call.body()));
    try (BrokerProcess broker = BrokerProcess.current(folder).start();
        Queues queues = new Queues(broker.url());
        TriageProcess triage = new TriageProcess(folder.resolve("triage")).broker(broker.url())) {
      assertThat(write(triage, "1").cli("check").out())
          .containsPattern("adopted .*orders.xml:2: broker .*gives way")
          .containsPattern("adopted .*Orders.java:5: .*`dead-letter-queue: java.failed`");
      triage.start().awaitReady();
      FEEDS.forEach(feed -> List.of("bad", "busy", "last").forEach(it -> queues.send(feed, it)));
      awaitEach("a retry", feed -> calls(feed, "ship", "busy").size() >= 2);
      FEEDS.forEach(feed -> assertThat(queues.peek(feed + ".failed")).hasSize(1));

      write(triage, "2");
      awaitEach(
          "the edit",
          feed ->
              calls(feed, "ship", "busy").stream()
                  .anyMatch(it -> "2".equals(it.header("X-Edition"))));

      // With a shipment in flight, a kill would rightly leave its outcome unknown.
      for (String feed : FEEDS) {
        assertThat(triage.cli("pause", "feed:" + feed).exit()).isZero();
        Rig.until(
            "no call in flight",
            () -> {
              var status = triage.feed(feed);
              return status.path("waitingCount").asInt() == status.path("held").asInt();
            });
        assertThat(calls(feed, "charge", "last")).as("one consumer is serial").isEmpty();
      }
      triage.kill();
      refused.clear();
      triage.start().awaitReady();
      FEEDS.forEach(feed -> assertThat(triage.cli("resume", "feed:" + feed).exit()).isZero());
      awaitEach("the last order", feed -> !calls(feed, "ship", "last").isEmpty());

      assertThat(triage.cli("dlq", "replay", "--all", "--yes", "--force").out())
          .contains("Replayed 2");
      Shop.awaitEmpty(queues, "xml", "java", "xml.failed", "java.failed");
      for (String feed : FEEDS) {
        for (String order : List.of("bad", "busy", "last")) {
          assertThat(calls(feed, "charge", order)).as("charges for " + order).hasSize(1);
        }
        assertThat(calls(feed, "ship", "bad")).hasSize(2);
        assertThat(calls(feed, "ship", "last")).hasSize(1);
        assertThat(calls(feed, "ship", "busy").stream().map(Call::key).distinct()).hasSize(1);
      }
    }
  }

  private TriageProcess write(TriageProcess triage, String edition) {
    String url = partner.url().replace("http:", "http4:");
    return triage
        .write("orders.xml", XML.replace("PARTNER", url).replace("EDITION", edition))
        .write("Orders.java", JAVA.replace("PARTNER", url).replace("EDITION", edition));
  }

  private List<Call> calls(String feed, String step, String order) {
    return partner.calls().stream()
        .filter(call -> call.path().equals("/" + feed + "/" + step) && call.body().equals(order))
        .toList();
  }

  private static void awaitEach(String what, Predicate<String> condition) {
    Rig.until(what, () -> FEEDS.stream().allMatch(condition));
  }
}

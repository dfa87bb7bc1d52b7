package dev.triage.routes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Secrets;
import dev.triage.messaging.DurableSubscription;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicSourceTest {
  @TempDir Path folder;

  private Routes load(String settings, String... routes) throws IOException {
    Files.writeString(folder.resolve("triage.yaml"), settings);
    Files.writeString(folder.resolve("a.camel.yaml"), String.join("", routes));
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  private static String route(String id, String topic) {
    return "- route: { %s from: { uri: \"jms:topic:%s\", steps: [ { log: x } ] } }\n"
        .formatted(id.isEmpty() ? "" : "id: " + id + ",", topic);
  }

  @Test
  void eachRouteHasASubscriptionUnlessItIsNotDurable() throws IOException {
    try (Routes routes =
        load(
            "feeds: { cache: { durable: false } }",
            route("", "news"),
            route("shop", "news?selector=a=1"),
            route("old", "news?clientId=app&durableSubscriptionName=s&pubSubNoLocal=true"),
            route("unnamed", "news?clientId=app&subscriptionDurable=true"),
            route("renamed", "news?durableSubscriptionName=before"),
            route("cache", "news?clientId=app"))) {
      String listener = "org.apache.camel.component.jms.EndpointMessageListener";
      assertThat(routes.feeds())
          .extracting(feed -> feed.plan().topic())
          .containsExactly(
              new DurableSubscription("news", null, false, "news", null),
              new DurableSubscription("news", "a=1", false, "shop", null),
              new DurableSubscription("news", null, true, "s", "app"),
              new DurableSubscription("news", null, false, listener, "app"),
              new DurableSubscription("news", null, false, "before", null));
      assertThat(routes.feeds().get(1).plan().selector()).as("or a replay could stick").isNull();
      assertThat(routes.feeds().get(2).notes()).anyMatch(it -> it.contains("drops its backlog"));
      assertThat(routes.feeds().get(4).notes()).anyMatch(it -> it.contains("has no clientId"));
      assertThat(routes.plainRoutes()).containsExactly("jms:topic:news");
    }
  }

  @Test
  void whatCouldLoseMessagesOrNeverConnectIsRefused() {
    assertThatThrownBy(
            () ->
                load(
                    "feeds: { cache: { durable: false }, orders: { durable: false } }",
                    "- from: { uri: \"jms:queue:orders\", steps: [ { log: x } ] }\n",
                    route("a", "news?clientId=app&durableSubscriptionName=s"),
                    route("b", "other?clientId=app&durableSubscriptionName=s"),
                    route("c", "news,other"),
                    route("d", "news?clientId=triage.feed.orders"),
                    route("cache", "news?durableSubscriptionName=s")))
        .hasMessageContainingAll(
            "has the subscription s too",
            "a feed reads one topic",
            "this feed reads a queue",
            "are Triage's own",
            "not durable cannot have a durable subscription");
  }
}

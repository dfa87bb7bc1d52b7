package dev.triage.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.util.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names and the record are stored, and the queue's name is part of every idempotency key. */
class DurableSubscriptionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          prices   | prices |       | triage.topic.prices
          prices   | shop   |       | triage.topic.prices.shop
          prices   | sub1   | app-1 | triage.topic.sub1@app-1
          prices.> | shop   |       | triage.topic.prices__-vkgtrh.shop
          prices.* | shop   |       | triage.topic.prices__-9dwggm.shop
          prices   | a,b    | x@y   | triage.topic.a_b-yq5dj3@x_y-tahtja
          """)
  void itsQueueIsOnePlainName(String topic, String name, String clientId, String queue) {
    var subscription = new DurableSubscription(topic, "a = 1", false, name, clientId);

    assertThat(subscription.queue()).isEqualTo(queue).matches(DurableSubscription::isQueue);
    assertThat(subscription.clientId()).isEqualTo(clientId == null ? queue : clientId);
  }

  @Test
  void aStoredRecordOpens() {
    String stored =
        """
        {"topic":"prices","selector":"a = 1","noLocal":false,"name":"sub1","givenClientId":"app"}""";

    assertThat(Json.read(stored, DurableSubscription.class))
        .isEqualTo(new DurableSubscription("prices", "a = 1", false, "sub1", "app"));
  }
}

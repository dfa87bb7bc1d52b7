package dev.triage.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class StoresTest {
  @Test
  void aPortThatIsOpenButSilentIsToldFromOneThatIsClosed() {
    String silent = "the port is open, but no broker answers";

    assertThat(why("Wire format negotiation timeout: peer did not send his wire format."))
        .contains(silent);
    assertThat(why("Channel was inactive (no connection attempt made) for too (>30000) long"))
        .contains(silent, "tcp:// or ssl://");
    assertThat(why("Connection refused")).contains("Connection refused").doesNotContain(silent);
  }

  @Test
  void aSilentEmbeddedBrokerIsNotBlamedOnAnOptionThatWasNotGiven() {
    var failure = new BrokerException(new IOException("Wire format negotiation timeout."));

    assertThat(Stores.whyEmbeddedFails(failure))
        .contains("The embedded broker", "negotiation timeout. The machine")
        .doesNotContain("--broker");
  }

  private static String why(String cause) {
    var broker = new ActiveMqBroker("ssl://127.0.0.1:61616", ActiveMqBroker.Access.OPEN);
    return Stores.whyUnusable(broker, new BrokerException(new IOException(cause)));
  }
}

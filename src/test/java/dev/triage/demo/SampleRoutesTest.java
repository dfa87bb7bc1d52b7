package dev.triage.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.config.Secrets;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampleRoutesTest {
  private static Message lookUp(Connection connection, String sku) throws JMSException {
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      Message question = session.createTextMessage("{\"sku\":\"" + sku + "\"}");
      question.setJMSReplyTo(session.createQueue("answers"));
      session.createProducer(session.createQueue("products")).send(question);
      return session.createConsumer(question.getJMSReplyTo()).receive(30_000);
    }
  }

  @Test
  void whileTheCatalogueIsDownOnlyAProductSeenBeforeIsAnswered(@TempDir Path data)
      throws Exception {
    String odd = "A/1,'${x}')?";
    try (Partner catalogue = Partner.start();
        Triage triage =
            Triage.start(
                new RunOptions(
                    Path.of("routes"),
                    data,
                    null,
                    ActiveMqBroker.Access.OPEN,
                    null,
                    0,
                    0,
                    Map.of("PARTNER_URL", catalogue.url())),
                new Secrets());
        Connection connection = triage.broker().connect()) {
      catalogue.answer(call -> Answer.status(200).body("old"));
      lookUp(connection, odd);
      catalogue.answer(call -> Answer.status(200).body("new"));
      assertThat(lookUp(connection, odd).getBody(String.class)).isEqualTo("new");
      assertThat(catalogue.calls().get(0).target()).matches("/catalogue/products/A%2F1[^/?]*");

      catalogue.answer(call -> Answer.status(503));
      assertThat(lookUp(connection, odd).getBody(String.class)).isEqualTo("new");
      assertThat(lookUp(connection, "B").getStringProperty("triageReason")).isNotNull();
    }
  }
}

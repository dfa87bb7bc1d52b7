package dev.triage.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.util.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientRequestor;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.api.core.management.ManagementHelper;

/** An operator's view of Artemis, through its management address. */
public record ArtemisConsole(String url, String user, String password) {
  /** A JMS browser would miss the messages that a consumer has. */
  public Set<String> correlationIds(List<String> queues) {
    Set<String> ids = new LinkedHashSet<>();
    connected(
        ask -> {
          for (String queue : queues) {
            for (Object listed :
                new Object[] {
                  ask.of(queue, "listMessagesAsJSON", ""),
                  ask.of(queue, "listDeliveringMessagesAsJSON")
                }) {
              if (listed instanceof String json) {
                ids.addAll(Json.read(json, JsonNode.class).findValuesAsText("JMSCorrelationID"));
              }
            }
          }
        });
    return ids;
  }

  /** Runs an operation of a queue's, such as {@code pause}. */
  public void tell(String queue, String operation) {
    connected(ask -> ask.of(queue, operation));
  }

  private interface Ask {
    /** Null if the queue does not exist. */
    Object of(String queue, String operation, Object... arguments) throws Exception;
  }

  private interface Work {
    void with(Ask ask) throws Exception;
  }

  private void connected(Work work) {
    try (ServerLocator locator = ActiveMQClient.createServerLocator(url + "?useEpoll=false")) {
      ClientSession session =
          locator.createSessionFactory().createSession(user, password, false, true, true, true, 0);
      session.start();
      ClientRequestor requestor = new ClientRequestor(session, "activemq.management");
      work.with(
          (queue, operation, arguments) -> {
            if (!session.queueQuery(SimpleString.of(queue)).isExists()) {
              return null;
            }
            ClientMessage request = session.createMessage(false);
            ManagementHelper.putOperationInvocation(
                request, "queue." + queue, operation, arguments);
            ClientMessage reply = requestor.request(request, 30_000);
            Object result = ManagementHelper.getResult(reply);
            assertThat(ManagementHelper.hasOperationSucceeded(reply)).as("%s", result).isTrue();
            return result;
          });
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.triage.feed;

import dev.triage.call.Transport;
import dev.triage.camel.CamelFeed;
import dev.triage.camel.MessageContext;
import dev.triage.camel.MessageReader;
import dev.triage.camel.StepPath;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.routes.Routes;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.MessageId;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.util.ObjectHelper;

/**
 * Many feeds in one Camel context, each known by its steps. A message runs through one of them with
 * no broker, and its calls are made to a real server. In steps and in a message's properties,
 * PARTNER stands for that server's URL and DIR for a scratch folder.
 */
final class Wire implements AutoCloseable {
  /**
   * What one message caused.
   *
   * @param transports every call, also those to queues, which are composed but not made
   * @param thrown why the message would be dead-lettered; null if it would not
   */
  record Result(List<Call> calls, List<Transport> transports, Exception thrown) {
    /** The one call, of a message that was delivered. */
    Call call() {
      if (thrown != null || calls.size() != 1) {
        throw new AssertionError("Expected one call, but got " + calls, thrown);
      }
      return calls.get(0);
    }

    /** Triage's own reason to dead-letter the message. */
    String refusal() {
      UnprocessableMessageException unfit =
          thrown == null
              ? null
              : ObjectHelper.getException(UnprocessableMessageException.class, thrown);
      if (unfit == null) {
        throw new AssertionError("Expected a refusal, but got " + calls, thrown);
      }
      return unfit.why();
    }
  }

  final Partner partner = Partner.start();
  final Path dir;
  private final List<String> feeds;
  private final Routes routes;

  Wire(Path folder, Collection<String> stepsOfFeeds, Map<String, String> otherFiles)
      throws IOException {
    dir = Files.createDirectory(folder.resolve("out"));
    feeds = stepsOfFeeds.stream().distinct().toList();
    Path home = Files.createDirectory(folder.resolve("routes"));
    StringBuilder yaml = new StringBuilder();
    for (int i = 0; i < feeds.size(); i++) {
      yaml.append(Rig.route("jms:queue:f" + i, feeds.get(i)));
    }
    Files.writeString(home.resolve("feeds.camel.yaml"), filled(yaml.toString()));
    for (var file : otherFiles.entrySet()) {
      Files.writeString(home.resolve(file.getKey()), filled(file.getValue()));
    }
    routes = Routes.load(home, Map.of(), new Secrets(), Clock.system());
  }

  String filled(String text) {
    return text.replace("PARTNER", partner.url()).replace("DIR", dir.toString());
  }

  CamelFeed plan(String steps) {
    return routes.feed("f" + feeds.indexOf(steps)).route();
  }

  /** The body is a String, a byte[] or a Map. */
  ActiveMQMessage message(Object body, Map<String, ?> properties) throws JMSException {
    ActiveMQMessage message;
    if (body instanceof byte[] content) {
      ActiveMQBytesMessage bytes = new ActiveMQBytesMessage();
      bytes.writeBytes(content);
      bytes.reset();
      message = bytes;
    } else if (body instanceof Map<?, ?> entries) {
      ActiveMQMapMessage map = new ActiveMQMapMessage();
      for (var entry : entries.entrySet()) {
        map.setObject((String) entry.getKey(), entry.getValue());
      }
      message = map;
    } else {
      ActiveMQTextMessage text = new ActiveMQTextMessage();
      text.setText((String) body);
      message = text;
    }
    message.setMessageId(new MessageId("ID:sender-1-2-1:1:1:1", 7));
    for (var property : properties.entrySet()) {
      Object value = property.getValue();
      try {
        message.setProperty(property.getKey(), value instanceof String text ? filled(text) : value);
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }
    return message;
  }

  Result send(String steps, Object body, Map<String, ?> properties) throws JMSException {
    CamelFeed route = plan(steps);
    ActiveMQMessage message = message(body, properties);
    Origin origin = Origin.of(new ActiveMqMessage(message), route.plan().queue());
    Exchange exchange = MessageReader.exchange(route, new ActiveMqMessage(message), origin);
    List<Transport> transports = new CopyOnWriteArrayList<>();
    StepPath.Caller caller = (transport, of, done) -> call(transport, of, transports, done);
    MessageContext context = new MessageContext(route, origin, null, exchange);
    StepPath.start(new StepPath.Scope(context, null, null, caller), exchange);
    int before = partner.calls().size();
    CompletableFuture<Exchange> done = new CompletableFuture<>();
    route.route().process(exchange, doneSync -> done.complete(exchange));
    Exception thrown = done.join().getException();
    if (steps.contains("wireTap")) {
      Rig.until("the tap's call", () -> !transports.isEmpty());
    }
    List<Call> calls = partner.calls();
    return new Result(new ArrayList<>(calls.subList(before, calls.size())), transports, thrown);
  }

  private void call(
      Transport transport, Exchange exchange, List<Transport> transports, AsyncCallback done) {
    try {
      transport.prepare("key");
      if (transport.destination().startsWith(partner.url() + "/")
          || transport.destination().contains(dir.toString())) {
        CompletableFuture<Transport.Outcome> outcome = new CompletableFuture<>();
        transport.send(true, outcome::complete);
        if (outcome.join().failure() == null) {
          transport.apply(transport.accept().loaded());
        } else {
          exchange.setException(transport.exception());
        }
      }
      transports.add(transport);
    } catch (IOException | RuntimeException e) {
      exchange.setException(e);
    }
    done.done(false);
  }

  @Override
  public void close() {
    routes.close();
    partner.close();
  }
}

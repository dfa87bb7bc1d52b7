package dev.triage.camel;

import dev.triage.call.RecordedResponse;
import dev.triage.call.Transport;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.Partner;
import dev.triage.partner.errors.Exceptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * What a message would cause: the real route runs, and each call is written down instead of made.
 *
 * @param key the message's key, if it has one
 * @param requests in the order in which they would be made, with credentials masked
 * @param failure why the route would end in a dead letter; null if it would not
 */
public record DryRun(@Nullable String key, List<String> requests, @Nullable String failure) {
  private static final int BODY_LIMIT = 1024 * 1024;

  /** Each HTTP call is taken to be answered 200, with {@code reply} as its body. */
  public static DryRun of(FeedPlan plan, InboundMessage message, String reply) {
    Origin origin = Origin.of(message, plan.queue());
    MessageReader.Keys keys = MessageReader.keys(plan, message, origin);
    if (keys.unreadable() != null) {
      return new DryRun(null, List.of(), keys.unreadable());
    }
    List<String> requests = new CopyOnWriteArrayList<>();
    try {
      Exchange exchange = MessageReader.exchange(plan, message, origin);
      MessageContext cargo = new MessageContext(plan, origin, keys.entity(), exchange);
      StepPath.Caller scribe = (leg, callback) -> writeDown(leg, reply, requests, callback);
      StepPath.start(new StepPath.Journey(cargo, null, scribe)).putOn(exchange);
      CompletableFuture<Exchange> done = new CompletableFuture<>();
      plan.route().process(exchange, doneSync -> done.complete(exchange));
      Exception thrown = done.join().getException();
      String failure = thrown == null ? null : cargo.mask(Exceptions.describe(thrown).message());
      return new DryRun(keys.entity(), requests, failure);
    } catch (UnprocessableMessageException e) {
      return new DryRun(keys.entity(), requests, e.why());
    }
  }

  private static void writeDown(
      Transport leg, String reply, List<String> requests, AsyncCallback done) {
    MessageContext cargo = leg.trail.journey.cargo();
    Partner partner = cargo.plan.partners().at(leg.destination());
    try {
      leg.compose(partner, cargo.keys.forPartner(leg.trail.path()));
      requests.add(cargo.mask(leg.describe(BODY_LIMIT)));
      if (!leg.method().isEmpty()) {
        new RecordedResponse(Map.of(Exchange.HTTP_RESPONSE_CODE, 200), false, reply)
            .applyTo(leg.exchange.getMessage(), cargo.headers);
      }
    } catch (IOException | RuntimeException e) {
      leg.exchange.setException(e);
    }
    done.done(false);
  }
}

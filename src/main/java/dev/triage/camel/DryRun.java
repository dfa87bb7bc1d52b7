package dev.triage.camel;

import dev.triage.call.RecordedResponse;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallKeys;
import dev.triage.model.MessageKeys;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.errors.Exceptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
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
  public static DryRun of(CamelFeed feed, InboundMessage message, String reply) {
    Origin origin = Origin.of(message, feed.plan().queue());
    MessageKeys keys = MessageReader.keys(feed, message, origin);
    if (keys.unreadable() != null) {
      return new DryRun(null, List.of(), keys.unreadable());
    }
    List<String> requests = new CopyOnWriteArrayList<>();
    try {
      Exchange exchange = MessageReader.exchange(feed, message, origin);
      MessageContext context = new MessageContext(feed, origin, keys.entity(), exchange);
      CallKeys callKeys = origin.callKeys();
      StepPath.Caller caller =
          (call, of, callback) -> {
            try {
              call.prepare(callKeys.forPartner(call.id()));
              requests.add(context.mask(call.describe(BODY_LIMIT)));
              if (!call.method().isEmpty()) {
                call.apply(
                    new RecordedResponse(Map.of(Exchange.HTTP_RESPONSE_CODE, 200), false, reply));
              }
            } catch (IOException | RuntimeException e) {
              of.setException(e);
            }
            callback.done(false);
          };
      StepPath.startDry(context, caller, exchange);
      CompletableFuture<Exchange> done = new CompletableFuture<>();
      feed.route().process(exchange, doneSync -> done.complete(exchange));
      Exception thrown = done.join().getException();
      String failure = thrown == null ? null : context.mask(Exceptions.describe(thrown).message());
      return new DryRun(keys.entity(), requests, failure);
    } catch (UnprocessableMessageException e) {
      return new DryRun(keys.entity(), requests, e.why());
    }
  }
}

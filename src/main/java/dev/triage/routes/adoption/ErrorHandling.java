package dev.triage.routes.adoption;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.FeedConfig;
import dev.triage.config.Place;
import dev.triage.config.RetryKeys;
import dev.triage.policy.Retry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RedeliveryPolicyDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.errorhandler.DefaultErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.NoErrorHandlerDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Reads the error handlers and onException clauses on one feed's path. A feed has one schedule for
 * each kind of failure, so where its routes disagree, the one with the most attempts stands.
 */
final class ErrorHandling {
  private record Limit(Redelivery redelivery, Place place, String source) {}

  private final Sources sources;
  private final Feed feed;
  private final FeedConfig settings;
  private final Readings readings;
  private final boolean redelivered;
  private final Map<Class<?>, Limit> byException = new LinkedHashMap<>();
  private final Set<Class<?>> withoutLimit = new LinkedHashSet<>();
  private @Nullable Limit general;
  private @Nullable String deadLetterQueue;

  /** {@code redelivered} says whether a failure went back to the broker, which tried it again. */
  ErrorHandling(
      Sources sources, Feed feed, FeedConfig settings, boolean redelivered, Readings readings) {
    this.sources = sources;
    this.feed = feed;
    this.settings = settings;
    this.redelivered = redelivered;
    this.readings = readings;
    feed.routes().forEach(route -> sources.check(route, () -> read(route)));
    Stream.concat(Stream.ofNullable(general), byException.values().stream())
        .forEach(
            limit ->
                readings.add(
                    limit.place(),
                    "the redelivery policy of %s is read as %s. Only transient failures are retried.%s",
                    limit.source(),
                    limit.redelivery().describe(),
                    settings.places().containsKey("retry") ? " The keys in triage.yaml win." : ""));
  }

  @Nullable String deadLetterQueue() {
    return deadLetterQueue;
  }

  /** The closest class first, as Camel chooses a clause. */
  List<RetryKeys.ForFailure> retries() {
    List<RetryKeys.ForFailure> retries = new ArrayList<>();
    Limit otherwise = general;
    Stream.concat(byException.keySet().stream(), withoutLimit.stream())
        .distinct()
        .sorted(Comparator.comparingInt(ErrorHandling::depthOf).reversed())
        .forEach(type -> retries.add(retry(type, byException.getOrDefault(type, otherwise))));
    retries.add(retry(Throwable.class, otherwise));
    return general == null && byException.isEmpty() ? List.of() : retries;
  }

  private static RetryKeys.ForFailure retry(Class<?> type, @Nullable Limit limit) {
    return new RetryKeys.ForFailure(
        type.getName(),
        type.isAssignableFrom(HttpOperationFailedException.class),
        limit == null ? RetryKeys.NONE : limit.redelivery().keys());
  }

  private static int depthOf(@Nullable Class<?> type) {
    return type == null ? 0 : 1 + depthOf(type.getSuperclass());
  }

  private void read(RouteDefinition route) {
    ErrorHandlerFactory factory = Definitions.errorHandlerOf(route, sources.camel());
    Place place = sources.placeOfErrorHandler(route);
    boolean channel = factory instanceof DeadLetterChannelDefinition;
    Redelivery inherited = Redelivery.NONE;
    if (factory instanceof NoErrorHandlerDefinition) {
      readings.add(place, "under noErrorHandler, Triage still retries the step that failed.");
      return;
    } else if (factory instanceof DefaultErrorHandlerDefinition handler) {
      inherited = handler(handler, route, place);
    } else if (factory != null) {
      throw place.error(
          "this error handler cannot be read. Write a deadLetterChannel or a defaultErrorHandler"
              + " in its place, or remove it.");
    }
    for (ProcessorDefinition<?> step : route.getOutputs()) {
      if (step instanceof OnExceptionDefinition clause) {
        Redelivery parent = inherited;
        sources.check(clause, () -> clause(clause, route, parent, channel));
      }
    }
  }

  private Redelivery handler(
      DefaultErrorHandlerDefinition handler, RouteDefinition route, Place place) {
    String name = "the error handler";
    if (handler instanceof DeadLetterChannelDefinition channel) {
      name = "the dead letter channel";
      sources.check(route, () -> channel(channel, route, place));
    }
    notRun(place, "onRedelivery", handler.getOnRedeliveryProcessor(), handler.getOnRedeliveryRef());
    notRun(
        place,
        "onPrepareFailure",
        handler.getOnPrepareFailureProcessor(),
        handler.getOnPrepareFailureRef());
    notRun(
        place,
        "onExceptionOccurred",
        handler.getOnExceptionOccurredProcessor(),
        handler.getOnExceptionOccurredRef());
    if (notRun(place, "retryWhile", handler.getRetryWhilePredicate(), handler.getRetryWhileRef())) {
      return Redelivery.NONE; // Camel ignores the limit beside it.
    }
    Redelivery own =
        Redelivery.NONE.with(
            handler.hasRedeliveryPolicy() ? handler.getRedeliveryPolicy() : null, sources, place);
    if (!own.limited()) {
      readings.add(place, "%s sets no maximumRedeliveries, so Triage's retries apply.", name);
    } else if (isWhole(own, handler instanceof DeadLetterChannelDefinition, place)) {
      Limit limit = new Limit(own, place, name);
      general = general == null ? limit : longer(general, limit);
    }
    return own;
  }

  private void channel(DeadLetterChannelDefinition channel, RouteDefinition route, Place place) {
    String written = sources.resolve(Objects.toString(channel.getDeadLetterUri(), ""), route);
    EndpointUri uri = EndpointUri.of(written);
    String queue = uri.destination();
    String shown = Definitions.withoutOptions(written);
    if (settings.deadLetterQueue() != null) {
      readings.add(place, "`dead-letter-queue` in triage.yaml replaces the channel to %s.", shown);
    } else if (!Schemes.QUEUE_SCHEMES.contains(uri.scheme())
        || uri.options().containsKey("connectionFactory")
        || !queue.matches("[^,*>:{}\\p{Cntrl}]+")) {
      throw place.error(
          ("the dead letter channel goes to `%s`, and dead letters must wait on a queue of the"
                  + " feed's broker. Give it jms:queue:NAME, or set `dead-letter-queue` for the feed"
                  + " %s in triage.yaml.")
              .formatted(shown, feed.name()));
    } else if (queue.equals(feed.queue())) {
      readings.add(place, "the dead letter channel is not used, since this feed reads its queue.");
    } else if (deadLetterQueue == null || deadLetterQueue.equals(queue)) {
      deadLetterQueue = queue;
      readings.add(
          place,
          "the dead letter channel is read as `dead-letter-queue: %s`.%s",
          queue,
          Boolean.parseBoolean(channel.getUseOriginalMessage())
              ? ""
              : " It gets the original message, not what the route had made of it.");
    } else {
      readings.add(
          place, "a feed has one dead-letter queue, so %s replaces %s.", deadLetterQueue, queue);
    }
  }

  private void clause(
      OnExceptionDefinition clause, RouteDefinition route, Redelivery parent, boolean channel) {
    // Camel keeps no line for a clause of a Java builder.
    Place place = sources.placeOf(sources.placeOf(clause).line() > 0 ? clause : route);
    notRun(place, "onRedelivery", clause.getOnRedelivery(), clause.getOnRedeliveryRef());
    boolean open =
        notRun(place, "retryWhile", clause.getRetryWhile(), clause.getRetryWhilePolicy());
    boolean ends = Definitions.mayEndFailure(clause);
    if (channel && !ends && !clause.getOutputs().isEmpty()) {
      readings.add(place, "after this onException, the message is dead-lettered too.");
    }
    RedeliveryPolicyDefinition written = clause.getRedeliveryPolicyType();
    Redelivery own = parent.with(written, sources, place);
    // No redelivery is what a clause has anyway, so alone it does not switch Triage's retries off.
    boolean limits =
        written != null && !open && own.limited() && (own.attempts() > 1 || parent.limited());
    if (written != null && !limits && written.getMaximumRedeliveries() != null) {
      readings.add(place, "this onException runs after Triage's retries.");
    }
    int otherwise = parent.limited() ? parent.attempts() : Retry.DEFAULT.attempts();
    if (limits && clause.getOnWhen() != null) {
      limits = own.attempts() > otherwise;
      readings.add(
          place,
          "a retry does not ask onWhen, so this limit applies to %s.",
          limits ? "every such exception" : "none");
    }
    limits = limits && isWhole(own, channel || ends, place);
    for (String name : clause.getExceptions()) {
      Class<?> type =
          sources.camel().getClassResolver().resolveClass(sources.resolve(name, clause));
      if (type == null) {
        throw place.error("no class is named " + name + ". Correct it, or put its jar in lib/.");
      } else if (limits) {
        Limit limit = new Limit(own, place, "onException for " + type.getSimpleName());
        byException.merge(type, limit, ErrorHandling::longer);
      } else if (clause.getOnWhen() == null) {
        withoutLimit.add(type);
      }
    }
  }

  /** False if the broker's redeliveries came on top of so few attempts. */
  private boolean isWhole(Redelivery limit, boolean endsFailure, Place place) {
    if (endsFailure || !redelivered || limit.attempts() >= Retry.DEFAULT.attempts()) {
      return true;
    }
    readings.add(
        place, "the broker's redeliveries came on top of this limit, so Triage's retries apply.");
    return false;
  }

  private static Limit longer(Limit first, Limit second) {
    return second.redelivery().attempts() > first.redelivery().attempts() ? second : first;
  }

  private boolean notRun(Place place, String name, @Nullable Object given, @Nullable Object named) {
    if (given != null || named != null) {
      readings.add(place, "%s is not run: Triage retries and writes dead letters itself.", name);
    }
    return given != null || named != null;
  }
}

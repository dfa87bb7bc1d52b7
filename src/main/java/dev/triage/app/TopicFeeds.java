package dev.triage.app;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.delivery.Feed;
import dev.triage.delivery.Feeds;
import dev.triage.ledger.Audit;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.topics.TopicRelays;
import dev.triage.status.FeedStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;

/** What an operator sees of the feeds' subscriptions, and can do to one. */
public final class TopicFeeds {
  private final Feeds feeds;
  private final TopicRelays relays;
  private final RemovedFeeds removed;
  private final Audit audit;

  TopicFeeds(Feeds feeds, TopicRelays relays, RemovedFeeds removed, Audit audit) {
    this.feeds = feeds;
    this.relays = relays;
    this.removed = removed;
    this.audit = audit;
  }

  boolean areReady() {
    return relays.areReady();
  }

  FeedStatus withSubscription(FeedStatus feed) {
    String problem = relays.problem(feed.queue(), false);
    return problem == null ? feed : feed.disconnected("It cannot read its topic: " + problem);
  }

  /** One for each feed that has been without its subscription for longer than a takeover takes. */
  List<AlertCondition> conditions() {
    List<AlertCondition> conditions = new ArrayList<>();
    for (Feed feed : feeds.all()) {
      String problem = relays.problem(feed.plan().queue(), true);
      if (problem != null) {
        String text =
            "Feed %s cannot read its topic: %s. It keeps trying. If its subscription exists, messages wait there."
                .formatted(feed.name(), problem);
        conditions.add(new AlertCondition(feed.name(), "", Problem.CANNOT_SUBSCRIBE, 0, 0, text));
      }
    }
    return conditions;
  }

  /** The queue of the topic's feed that has this name, unless a feed reads a queue of that name. */
  public String queueFor(String name) {
    String found = name;
    for (Feed feed : feeds.all()) {
      if (feed.plan().queue().equals(name)) {
        return name;
      } else if (feed.plan().topic() != null && feed.name().equals(name)) {
        found = feed.plan().queue();
      }
    }
    return found;
  }

  /**
   * Returns a sentence for the user. A NoSuchElementException or an IllegalArgumentException has
   * one too.
   */
  public String unsubscribe(String name, boolean discard, Audit.Actor actor)
      throws BrokerException {
    String queue = queueFor(name);
    return switch (relays.remove(queue, discard)) {
      case REMOVED -> {
        removed.lookAgain();
        audit.add(actor, "unsubscribe", queue);
        yield "The subscription for %s is removed. Its dead letters stay.".formatted(queue);
      }
      case UNKNOWN ->
          throw new NoSuchElementException(
              "Triage has no subscription for %s. Name its queue, which begins with triage.topic."
                  .formatted(queue));
      case IN_USE ->
          throw new IllegalArgumentException(
              "A feed reads %s. Remove its route first.".formatted(queue));
      case ELSEWHERE ->
          throw new IllegalArgumentException(
              "Another instance is connected with this subscription's client id. Run the command there.");
      case HAS_BACKLOG ->
          throw new IllegalArgumentException(
              "The subscription for %s has undelivered messages. Put its route back to deliver them, or add --force to discard them."
                  .formatted(queue));
    };
  }
}

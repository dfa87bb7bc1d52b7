package dev.triage.config;

import dev.triage.policy.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One feed's settings.
 *
 * @param orderDeclared whether the user chose the order, by {@code order} or by giving a key
 * @param key a Simple expression, as is {@code version}
 * @param durable false makes a route from a topic plain Camel, and no feed
 * @param stallAfter how long work may stand still, for no known reason, before that is reported
 * @param place null when triage.yaml does not list the feed
 */
public record FeedConfig(
    String name,
    Order order,
    boolean orderDeclared,
    AfterDeadLetter afterDeadLetter,
    @Nullable String key,
    @Nullable String version,
    @Nullable String deadLetterQueue,
    boolean reply,
    boolean durable,
    Duration stallAfter,
    RetryKeys retry,
    @Nullable Place place,
    Map<String, Place> places,
    Adopted adopted) {

  /**
   * What the feed's routes say, which holds wherever triage.yaml is silent.
   *
   * @param retries the first that covers a failure applies
   */
  public record Adopted(
      @Nullable Order order,
      @Nullable String deadLetterQueue,
      boolean reply,
      List<RetryKeys.ForFailure> retries) {
    public static final Adopted NOTHING = new Adopted(null, null, false, List.of());

    RetryKeys retryAfter(@Nullable Failure failure) {
      for (RetryKeys.ForFailure retry : retries) {
        if (retry.covers(failure)) {
          return retry.keys();
        }
      }
      return RetryKeys.NONE;
    }
  }

  static FeedConfig read(String name, Setting setting, Adopted adopted) {
    Section feed =
        setting.section(
            "retry",
            "order",
            "key",
            "version",
            "after-dead-letter",
            "dead-letter-queue",
            "reply",
            "durable",
            "stall-after");
    Order order = feed.read("order", it -> it.oneOf(Order.values())).orElse(Order.KEY);
    if (order == Order.VERSION) {
      setting
          .mistakes()
          .check(
              () ->
                  feed.require(
                      "version", "`order: version` needs one, such as ${jsonpath($.version)}."));
    }
    boolean declared = feed.has("order") || feed.has("key");
    return new FeedConfig(
        name,
        declared || adopted.order() == null ? order : adopted.order(),
        declared || adopted.order() != null,
        feed.read("after-dead-letter", it -> afterDeadLetter(it, order))
            .orElse(order == Order.STRICT ? AfterDeadLetter.HOLD : AfterDeadLetter.CONTINUE),
        feed.read("key", FeedConfig::expression).orElse(null),
        feed.read("version", FeedConfig::expression).orElse(null),
        feed.read("dead-letter-queue", FeedConfig::queue).orElse(adopted.deadLetterQueue()),
        feed.read("reply", Setting::flag).orElse(adopted.reply()),
        feed.read("durable", Setting::flag).orElse(true),
        feed.read("stall-after", FeedConfig::stallAfter).orElse(Duration.ofSeconds(30)),
        RetryKeys.of(feed),
        setting == Setting.ABSENT ? null : setting.place(),
        feed.places(),
        adopted);
  }

  /** Whether a sender waits for the result. Under an adopted {@code reply}, few may. */
  public boolean isAwaited(boolean hasReplyTo) {
    return reply && (hasReplyTo || places.containsKey("reply"));
  }

  /** Where a key such as {@code dead-letter-queue} is set, or failing that, the feed. */
  public @Nullable Place placeOf(String key) {
    return places.getOrDefault(key, place);
  }

  private static AfterDeadLetter afterDeadLetter(Setting setting, Order order) {
    AfterDeadLetter choice = setting.oneOf(AfterDeadLetter.values());
    if (choice == AfterDeadLetter.HOLD && (order == Order.NONE || order == Order.VERSION)) {
      throw setting.wrong(
          "Under `order: "
              + order
              + "` no message waits for another. Use `order: key` or `order: strict`.");
    }
    return choice;
  }

  private static Duration stallAfter(Setting setting) {
    if (setting.duration().toSeconds() < 2) {
      throw setting.wrong("Write 2s or more, since a feed is looked at once a second.");
    }
    return setting.duration();
  }

  static String expression(Setting setting) {
    return setting.matching(
        "(?s).*\\$(simple)?\\{.*",
        "That is the same for every message. Write an expression such as ${header.orderId} or"
            + " ${jsonpath($.order.id)}.");
  }

  /** ActiveMQ would read a comma as several queues, * and > as wildcards, and ? as options. */
  private static String queue(Setting setting) {
    return setting.matching(
        "(?!(jms|activemq|queue|topic):)[^,*>?\\p{Cntrl}]+",
        "Write the plain name of one queue, such as DLQ.orders.");
  }
}

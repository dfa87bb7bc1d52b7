package dev.triage.ledger;

import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * The open dead letters that meet every condition, in their original order. Empty text, no ids and
 * 0 are no condition. A value that can match nothing is an IllegalArgumentException.
 *
 * @param since the earliest time of dead-lettering, in milliseconds since 1970
 * @param until the latest
 * @param asOf as {@code until}, but only to keep what an operator was shown from growing before
 *     they answer
 * @param key the whole order key, in its own case
 * @param limit takes only the first so many
 */
public record Selection(
    List<String> ids,
    String feed,
    String bucket,
    String reason,
    String group,
    long since,
    long until,
    long asOf,
    String key,
    String tenant,
    String search,
    int limit) {
  public static final Selection ALL = of(List.of());

  private static final int MOST_IDS = 5_000;
  private static final int LONGEST_SEARCH = 1_000;

  public Selection {
    if (ids.size() > MOST_IDS || search.length() > LONGEST_SEARCH) {
      throw new IllegalArgumentException("Give at most 5,000 ids, and 1,000 characters to search.");
    }
    ids = ids.stream().map(Selection::typed).distinct().toList();
    bucket = oneOf("bucket", typed(bucket), Bucket.values());
    reason = oneOf("reason", typed(reason), Reason.values());
    group = typed(group);
  }

  public static Selection of(List<String> ids) {
    return new Selection(ids, "", "", "", "", 0, 0, 0, "", "", "", 0);
  }

  public Selection withoutLimit() {
    return new Selection(
        ids, feed, bucket, reason, group, since, until, asOf, key, tenant, search, 0);
  }

  public static String typed(String name) {
    return name.strip().toLowerCase(Locale.ROOT);
  }

  private static String oneOf(String what, String value, Object[] choices) {
    List<String> names = Arrays.stream(choices).map(Object::toString).toList();
    String name = value.replace('_', '-');
    if (!name.isEmpty() && !names.contains(name)) {
      throw new IllegalArgumentException(
          "There is no " + what + " '" + value + "'. Use one of " + String.join(", ", names) + ".");
    }
    return name;
  }

  /** Whether anything but {@code asOf} narrows it. */
  public boolean isNarrowed() {
    return !describe().equals("all");
  }

  public long most() {
    return limit == 0 ? Integer.MAX_VALUE : limit;
  }

  /** As options of the command line, for the audit trail. */
  public String describe() {
    StringJoiner words = new StringJoiner(" ").setEmptyValue("all");
    ids.forEach(words::add);
    option(words, "feed", feed);
    option(words, "bucket", bucket);
    option(words, "reason", reason);
    option(words, "group", group);
    option(words, "since", since == 0 ? "" : Instant.ofEpochMilli(since).toString());
    option(words, "until", until == 0 ? "" : Instant.ofEpochMilli(until).toString());
    option(words, "key", key);
    option(words, "tenant", tenant);
    option(words, "search", search);
    option(words, "limit", limit == 0 ? "" : String.valueOf(limit));
    return words.toString();
  }

  private static void option(StringJoiner words, String name, String value) {
    if (!value.isEmpty()) {
      words.add("--" + name + " " + value);
    }
  }
}

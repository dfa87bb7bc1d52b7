package dev.triage.routes;

import static java.util.stream.Collectors.joining;

import dev.triage.config.AfterDeadLetter;
import dev.triage.config.Auth;
import dev.triage.config.FeedConfig;
import dev.triage.config.Order;
import dev.triage.config.PartnerConfig;
import dev.triage.policy.Classifier;
import dev.triage.policy.Durations;
import dev.triage.policy.Failure;
import dev.triage.policy.Outlook;
import dev.triage.policy.Reply;
import dev.triage.policy.Retry;
import dev.triage.policy.Rule;
import dev.triage.policy.Thrown;
import dev.triage.routes.FeedOutline.Call;
import dev.triage.routes.FeedOutline.KeySource;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A feed's delivery terms, as Markdown for its partners' teams. What a status causes is asked of
 * the policy, so that the terms cannot drift from the behaviour.
 */
public final class Contract {
  private static final int WAITS_SHOWN = 15;

  private final FeedOutline feed;
  private final FeedConfig settings;
  private final StringBuilder text = new StringBuilder();

  private Contract(FeedOutline feed) {
    this.feed = feed;
    this.settings = feed.plan().settings();
  }

  /** The terms for these of the feed's calls. */
  public static String of(FeedOutline feed, List<Call> calls) {
    Contract contract = new Contract(feed);
    contract.block("# Delivery terms of the feed " + code(feed.plan().name()));
    contract.ordering();
    Map<String, List<Call>> byPartner = new LinkedHashMap<>();
    calls.forEach(
        call -> byPartner.computeIfAbsent(call.partner().name(), n -> new ArrayList<>()).add(call));
    byPartner.values().forEach(contract::partner);
    if (calls.isEmpty()) {
      contract.block("The route names no partner that is known before a message arrives.");
    }
    return feed.plan().secrets().mask(contract.text.toString().strip());
  }

  private void ordering() {
    String key = code(settings.key() == null ? "JMSXGroupID" : settings.key());
    String afterDeadLetter =
        settings.afterDeadLetter() == AfterDeadLetter.HOLD
            ? " A message that we dead-letter holds back the later ones until it is delivered, or an"
                + " operator gives it up."
            : " A message that we dead-letter lets later ones go ahead, and is not sent after"
                + " them unless an operator forces it.";
    String exceptions =
        afterDeadLetter + " After a crash on our side the last few may come again, in their order.";
    block("## Ordering");
    block(
        switch (settings.order()) {
          case KEY ->
              "Messages with the same key (%s) arrive one at a time and in order, through retries. Different keys arrive in parallel.%s%s"
                  .formatted(
                      key,
                      settings.key() == null ? " A message without a key has no order." : "",
                      exceptions);
          case STRICT -> "All messages arrive one at a time and in order." + exceptions;
          case NONE -> "Ordering is not guaranteed. Messages arrive in parallel and in any order.";
          case VERSION ->
              "Ordering is not guaranteed, and the destination must apply the version. Each call carries `Entity-Key` (%s) and `Entity-Version` (%s)."
                  .formatted(key, code(String.valueOf(settings.version())));
        });
  }

  private void partner(List<Call> calls) {
    PartnerConfig partner = calls.get(0).partner().config();
    Retry retry = feed.plan().config().retryFor(settings, partner);
    boolean http = !calls.get(0).method().isEmpty();
    block("## For " + code(partner.name()));
    calls(calls, partner, retry);
    duties(calls, partner, http);
    if (http) {
      headers(calls, partner);
    }
    schedule(partner, retry, http && !calls.stream().allMatch(Call::isSafeToRepeat));
    List<Boolean> kinds = calls.stream().map(Call::isSafeToRepeat).distinct().toList();
    for (boolean safe : kinds) {
      String which = safe ? ", where a call may repeat" : ", where it may not";
      block("### What your answer causes" + (kinds.size() > 1 ? which : ""));
      rules(partner, safe);
      outcomes(http, safe, partner.verifyAfter());
    }
  }

  private void calls(List<Call> calls, PartnerConfig partner, Retry retry) {
    table("Call", "Duplicates", "Most calls for one message");
    for (Call call : calls) {
      row(
          nameOf(call),
          call.isSafeToRepeat()
              ? "At least once: duplicates are possible."
              : partner.verify() != null
                  ? "If its answer is lost, repeated only once you have told us that you did not act."
                  : "Never repeated once you may have acted on it, unless an operator decides so.",
          retry.attempts() + (call.repeated() ? " for each part" : ""));
    }
    block(
        (calls.stream().anyMatch(Call::isSafeToRepeat)
                ? "If we crash during a call that may be duplicated, we send it again, beyond this count. "
                : "")
            + (calls.stream().allMatch(Call::isSafeToRepeat)
                ? ""
                : partner.verify() != null
                    ? "If we crash during a call that must not be duplicated, we ask you whether it took effect. If it did not, we send it again, beyond this count. "
                    : "If we crash during a call that is never repeated, we do not send it again, and an operator asks you whether it took effect. ")
            + "A replay by an operator starts the count again. A call that is refused for its credential is not counted.");
    String rate =
        partner.ratePerSecond() == 0 ? "" : " and " + plain(partner.ratePerSecond()) + " a second";
    block(
        "Each of our instances makes at most %s calls at once%s, and waits %s for a whole answer."
            .formatted(partner.concurrency(), rate, Durations.text(partner.timeout())));
  }

  private void duties(List<Call> calls, PartnerConfig partner, boolean http) {
    block("### What you must do");
    text.append('\n');
    if (calls.stream().anyMatch(Call::isSafeToRepeat)) {
      item(
          http
              ? "Make a repeat harmless: act once for each `Idempotency-Key`, and answer a repeat as"
                  + " you answered the first."
                  + keptFor(partner)
              : "Make a repeat harmless.");
    }
    if (!calls.stream().allMatch(Call::isSafeToRepeat)) {
      item("Be able to tell us whether a call took effect when its answer was lost.");
    }
    Duration verifyAfter = partner.verifyAfter();
    if (verifyAfter != null) {
      item(
          "We ask that "
              + Durations.text(verifyAfter)
              + " after the call. By then, have finished the call or given it up for good, and answer from current data.");
    }
    if (settings.order() == Order.VERSION) {
      item(
          "Keep the highest `Entity-Version` for each `Entity-Key`. Answer a lower one with 2xx, and"
              + " do not apply it.");
    } else if (settings.order() == Order.NONE) {
      item("Do not rely on the order of calls.");
    }
    if (http) {
      String timeout = Durations.text(partner.timeout());
      item("Answer within " + timeout + ", and with 2xx only once the message is safe with you.");
      item("Answer 429 only if you did not act. We honour `Retry-After`.");
      item("Say what is wrong in the body of a 4xx. An operator reads it.");
    }
  }

  private static String keptFor(PartnerConfig partner) {
    Duration lifetime = partner.keyLifetime();
    return lifetime == null ? "" : " Remember each key for " + Durations.text(lifetime) + ".";
  }

  private String keyTerms(List<Call> calls) {
    String ofTriage =
        "The same on every repeat of a call. New only when an operator replays one that you rejected.";
    List<Call> own =
        calls.stream().filter(call -> feed.keySource(call) != KeySource.TRIAGE).toList();
    if (own.isEmpty()) {
      return ofTriage;
    }
    String ofRoute =
        "It is not renewed when an operator replays a call that you rejected, even with a corrected body."
            + (own.stream().anyMatch(call -> feed.keySource(call) == KeySource.SHARED)
                ? " Different calls of one message may carry the same key."
                : "");
    return own.size() == calls.size()
        ? "Our route sets it. " + ofRoute
        : "Our route sets it on %s. %s On other calls: %s"
            .formatted(
                own.stream().map(Contract::nameOf).collect(joining(" and ")), ofRoute, ofTriage);
  }

  private static String nameOf(Call call) {
    return code((call.method() + " " + call.uri()).strip());
  }

  private void headers(List<Call> calls, PartnerConfig partner) {
    block("### Headers");
    table("Header", "Holds");
    row("`Idempotency-Key`", keyTerms(calls));
    row("`X-Correlation-ID`", "The same on all calls of one message. Quote it to us.");
    row("`traceparent`", "W3C trace context.");
    String type =
        partner.contentType() == null
            ? "`application/json`, or an XML type for XML"
            : code(partner.contentType());
    row("`Content-Type`", type + ", unless the message has its own.");
    if (settings.order() == Order.VERSION) {
      row("`Entity-Key`, `Entity-Version`", "What the message is about, and how new it is.");
    }
    Auth auth = partner.auth();
    if (auth != null) {
      row(code(auth instanceof Auth.Header own ? own.name() : "Authorization"), "Our credential.");
    }
    if (partner.signingSecret() != null) {
      row(
          "`webhook-id`, `webhook-timestamp`, `webhook-signature`",
          "Our Standard Webhooks signature. Verify it before you act.");
    }
    partner.forwardHeaders().forEach(name -> row(code(name), "If the sender set it."));
    block("The route may add its own.");
  }

  private void schedule(PartnerConfig partner, Retry retry, boolean headFirst) {
    Map<Integer, String> waits = new LinkedHashMap<>();
    Duration earliest = Duration.ZERO;
    for (int attempt = 1; attempt < retry.attempts() && attempt <= WAITS_SHOWN; attempt++) {
      Duration least = retry.waitAfter(attempt, 0);
      Duration most = retry.waitAfter(attempt, 1);
      earliest = earliest.plus(least);
      if (earliest.compareTo(retry.giveUpAfter()) > 0) {
        break;
      }
      String wait =
          (least.equals(most) ? "" : Durations.text(least) + " to ") + Durations.text(most);
      waits.put(attempt + 1, wait);
    }
    block("### Retry schedule");
    if (waits.isEmpty()) {
      block("There are no retries.");
    } else {
      table("Attempt", "Wait before it");
      waits.forEach((attempt, wait) -> row(attempt.toString(), wait));
      block(
          "No wait is over %s unless you ask for it. We stop after attempt %s, or %s after the first."
              .formatted(
                  Durations.text(retry.maxWait()),
                  retry.attempts(),
                  Durations.text(retry.giveUpAfter())));
    }
    if (partner.circuitAfter() > 0) {
      block(
          "When %s messages in a row fail transiently, we send single probes until one succeeds."
              .formatted(partner.circuitAfter()));
      if (headFirst) {
        block(
            "We do the same when many outcomes are unknown. Each probe is a HEAD request, and a call"
                + " follows once you answer it with a status below 500, or with 501.");
      }
    }
  }

  private void rules(PartnerConfig partner, boolean safe) {
    List<Rule> own = partner.ownRules();
    if (!own.isEmpty()) {
      table("When", "Counts as", "Why");
      for (Rule rule : own) {
        String when =
            rule.when().stream()
                .map(it -> it.part().name().toLowerCase(Locale.ROOT) + " " + code(it.text()))
                .collect(joining(" and "));
        row(when, Objects.toString(rule.then(), "delivered"), rule.why());
      }
      block(
          "The first match wins. Transient is retried%s, permanent is dead-lettered, and credential pauses all calls."
              .formatted(safe ? "" : " unless you may have acted"));
    }
    if (partner.like() != null) {
      block("The error replies of " + code(partner.like()) + " are read as its documents define.");
    }
    if (!partner.rules().isEmpty()) {
      block("Otherwise:");
    }
  }

  private void outcomes(boolean http, boolean safe, @Nullable Duration verifyAfter) {
    Function<Failure, String> effect =
        failure ->
            Outlook.of(
                Classifier.classify(List.of(), failure, false, Instant.EPOCH), safe, verifyAfter);
    Map<String, List<String>> byOutcome = new LinkedHashMap<>();
    Map<String, Failure> failures = new LinkedHashMap<>();
    if (http) {
      IntStream.range(200, 600)
          .filter(status -> !effect.apply(reply(status)).equals(effect.apply(usual(status))))
          .forEach(status -> failures.put(Integer.toString(status), reply(status)));
      failures.put("2xx", reply(299));
      IntStream.of(3, 4, 5).forEach(n -> failures.put("other " + n + "xx", reply(n * 100 + 99)));
    } else {
      failures.put("refused data", thrown(Thrown.Kind.REFUSED));
      failures.put("a refused login", thrown(Thrown.Kind.ACCESS_DENIED));
    }
    failures.put("no connection", thrown(Thrown.Kind.NOT_CONNECTED));
    failures.put("a timeout or a broken connection", thrown(Thrown.Kind.TIMED_OUT));
    failures.forEach(
        (name, failure) ->
            byOutcome.computeIfAbsent(effect.apply(failure), it -> new ArrayList<>()).add(name));
    table("Answer", "Causes");
    byOutcome.forEach((outcome, names) -> row(String.join(", ", names), outcome));
    block("A dead-lettered message is kept on our side until an operator replays or discards it.");
  }

  private static Failure usual(int status) {
    return reply(status / 100 * 100 + 99);
  }

  private static Failure reply(int status) {
    return new Failure("", "", new Reply(status, Map.of(), ""), null);
  }

  private static Failure thrown(Thrown.Kind kind) {
    return new Failure("", "", null, new Thrown(kind, List.of(), ""));
  }

  private void block(String paragraph) {
    text.append('\n').append(paragraph).append('\n');
  }

  private void item(String line) {
    text.append("- ").append(line).append('\n');
  }

  /** Begins a table, whose rows follow. */
  private void table(String... heads) {
    text.append('\n');
    row(heads);
    text.append("| --- ".repeat(heads.length)).append("|\n");
  }

  private void row(String... cells) {
    for (String cell : cells) {
      text.append("| ").append(cell.replace("|", "\\|").replaceAll("\\R", " ")).append(' ');
    }
    text.append("|\n");
  }

  private static String code(String text) {
    return text.contains("`") ? "`` " + text + " ``" : "`" + text + "`";
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number)
        .round(new MathContext(4))
        .stripTrailingZeros()
        .toPlainString();
  }
}

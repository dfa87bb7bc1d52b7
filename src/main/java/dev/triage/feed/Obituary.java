package dev.triage.feed;

import dev.triage.deadletter.Death;
import dev.triage.policy.Reason;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.camel.util.StringHelper;

/** Writes up how a message ended, for its dead letter. */
final class Obituary {
  private static final int LISTED = 16;

  private Obituary() {}

  static Ending expired(Site site) {
    return Ending.of(site, Reason.EXPIRED, "The message's JMSExpiration passed before delivery.");
  }

  /** Of several failed parts it names the first, or one of unknown outcome, which needs care. */
  static Death of(FeedPlan plan, Held held, List<Ending> endings) {
    Ending ending =
        endings.stream()
            .filter(candidate -> candidate.reason() == Reason.OUTCOME_UNKNOWN)
            .findFirst()
            .orElse(endings.get(0));
    Progress progress =
        ending.site().equals(Site.INTAKE) ? held.latest() : held.progress(ending.site().path());
    Ending.Evidence evidence = ending.evidence();
    return new Death(
        plan.name(),
        plan.deadLetterQueue(),
        ending.bucket(),
        ending.reason(),
        ending.why() + others(ending, endings),
        evidence.error(),
        evidence.partner().isEmpty() ? progress.partner() : evidence.partner(),
        evidence.destination(),
        ending.site().step(),
        progress.attempts(),
        evidence.status(),
        evidence.request(),
        evidence.reply(),
        held.keys.entity(),
        progress.attempts() == 0 ? null : Instant.ofEpochMilli(progress.firstAt()),
        progress.history(),
        new CallKeys(held.origin).after(held.progress, held.accepted, held.charged));
  }

  /** One confirmation covers every call in doubt, so the person must hear of each. */
  private static String others(Ending named, List<Ending> endings) {
    List<Ending> inDoubt =
        endings.stream()
            .filter(other -> other.reason() == Reason.OUTCOME_UNKNOWN && !other.equals(named))
            .toList();
    String count = endings.size() == 1 ? "" : " In all, " + endings.size() + " calls failed.";
    if (inDoubt.isEmpty()) {
      return count;
    }
    return count
        + " A confirmed replay also makes %d more in doubt, so ask about each: "
            .formatted(inDoubt.size())
        + inDoubt.stream().limit(LISTED).map(Obituary::brief).collect(Collectors.joining("; "))
        + (inDoubt.size() > LISTED ? "; …" : ".");
  }

  private static String brief(Ending ending) {
    String body = StringHelper.after(ending.evidence().request(), "\n\n", "");
    return ending.site().step() + " (" + Words.cut(body, 60) + ")";
  }
}

package dev.triage.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.model.CallKeys.Fate;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallRulesTest {
  private static final CallRecord MINE =
      new CallRecord("key", "me", "step", "+aaaa", "", "body/part1", 1, "claim", null);

  /**
   * The found record is "none", "own", or that of an earlier attempt with these differences: it has
   * a {@code reply}; it is of a {@code copy} or a {@code different} message; it is from before the
   * {@code replay}; it has another {@code part}, no part ({@code unmarked}), an {@code edited} step
   * or another {@code step}.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # situation                  | repeat      | fate    | known               | found                | claims | decision
          a first call                 | NEVER       | OPEN    |                     | own                  | true   | Send
          a rerun after success        | NEVER       | OPEN    |                     | reply                | true   | Reuse
          a copy after success         | NEVER       | OPEN    |                     | copy reply           | true   | Reuse
          a copy after a kill          | NEVER       | OPEN    |                     | copy                 | true   | UNRECORDED
          another message's key        | NEVER       | OPEN    |                     | different reply      | true   | KEY_CLASH
          a clash, though confirmed    | NEVER       | UNKNOWN | confirmed           | different replay     | true   | KEY_CLASH
          a rerun after a kill         | NEVER       | OPEN    |                     | earlier              | true   | UNRECORDED
          another part's reply         | NEVER       | OPEN    |                     | part reply           | true   | PLACE_TAKEN
          a record without part marks  | NEVER       | OPEN    |                     | unmarked reply       | true   | Reuse
          a look-alike step's reply    | NEVER       | OPEN    |                     | edited reply         | true   | STEP_EDITED
          an unconfirmed replay        | NEVER       | UNKNOWN |                     | replay               | false  | UNRECORDED
          the same, its record lost    | NEVER       | UNKNOWN |                     | none                 | false  | UNRECORDED
          a confirmed replay           | NEVER       | UNKNOWN | confirmed           | replay               | true   | Replace
          a confirmation counts once   | NEVER       | UNKNOWN | confirmed           | earlier              | true   | UNRECORDED
          confirmed, but it succeeded  | NEVER       | UNKNOWN | confirmed           | replay reply         | true   | Reuse
          confirmed, in another part   | NEVER       | UNKNOWN | confirmed           | replay part reply    | true   | Replace
          a replay after success       | NEVER       | DONE    |                     | replay reply         | false  | Reuse
          the same, its record lost    | NEVER       | DONE    |                     | none                 | false  | REPLY_LOST
          another ledger               | NEVER       | OPEN    | elsewhere           | none                 | false  | OTHER_LEDGER
          the same, but we have it     | NEVER       | OPEN    | elsewhere           | reply                | false  | Reuse
          the same, though confirmed   | NEVER       | UNKNOWN | elsewhere confirmed | replay               | false  | UNRECORDED
          another branch               | NEVER       | OPEN    | diverged            | none                 | false  | OTHER_BRANCH
          another branch, confirmed    | NEVER       | UNKNOWN | diverged confirmed  | own                  | true   | Send
          a queue send in doubt        | IF_IN_DOUBT | OPEN    |                     | earlier              | true   | Replace
          the same, another ledger     | IF_IN_DOUBT | OPEN    | elsewhere           | none                 | false  | OTHER_LEDGER
          a finished queue send        | IF_IN_DOUBT | OPEN    |                     | reply                | true   | Reuse
          in doubt, another part       | IF_IN_DOUBT | OPEN    |                     | part                 | true   | PLACE_TAKEN
          in doubt, an edited step     | IF_IN_DOUBT | OPEN    |                     | edited               | true   | STEP_EDITED
          in doubt, another branch     | IF_IN_DOUBT | OPEN    | diverged            | earlier              | false  | UNRECORDED
          verified after a kill        | NEVER       | OPEN    | verify              | earlier              | true   | Verify
          a copy's call is verified    | NEVER       | OPEN    | verify              | copy                 | true   | Verify
          no need to verify a reply    | NEVER       | OPEN    | verify              | reply                | true   | Reuse
          verified, another ledger     | NEVER       | OPEN    | verify elsewhere    | none                 | false  | Verify
          verified, a restored ledger  | NEVER       | OPEN    | verify elsewhere    | earlier              | false  | Verify
          another part is not verified | NEVER       | OPEN    | verify              | part                 | true   | PLACE_TAKEN
          nor is an edited step        | NEVER       | OPEN    | verify              | edited               | true   | STEP_EDITED
          nor another branch           | NEVER       | OPEN    | verify diverged     | none                 | false  | OTHER_BRANCH
          nor another message's key    | NEVER       | OPEN    | verify              | different            | true   | KEY_CLASH
          nor a known success          | NEVER       | DONE    | verify elsewhere    | none                 | false  | OTHER_LEDGER
          nor an unconfirmed replay    | NEVER       | UNKNOWN | verify              | replay               | false  | UNRECORDED
          confirmed, and then killed   | NEVER       | UNKNOWN | verify confirmed    | earlier              | true   | Verify
          said to have acted           | NEVER       | UNKNOWN | acted               | replay               | true   | Assume
          the same, its record lost    | NEVER       | UNKNOWN | acted elsewhere     | own                  | true   | Assume
          the same, in a rerun         | NEVER       | UNKNOWN | acted               | replay reply         | true   | Reuse
          the same, of another part    | NEVER       | UNKNOWN | acted               | replay part          | true   | PLACE_TAKEN
          a new place in a list        | ALWAYS      | OPEN    |                     | own                  | true   | Send
          the same part in its place   | ALWAYS      | PINNED  |                     | earlier              | true   | Send
          another part in the place    | ALWAYS      | OPEN    |                     | part                 | true   | PLACE_TAKEN
          another step in the place    | ALWAYS      | OPEN    |                     | step                 | true   | PLACE_TAKEN
          a place, replay unconfirmed  | ALWAYS      | UNKNOWN |                     | none                 | false  | PLACE_TAKEN
          a place, replay confirmed    | ALWAYS      | UNKNOWN | confirmed           | own                  | true   | Send
          """)
  void decides(
      String situation,
      Repeat repeat,
      Fate fate,
      String known,
      String found,
      boolean claims,
      String expected) {
    Set<String> flags = known == null ? Set.of() : Set.of(known.split(" "));
    CallRules.Facts facts =
        new CallRules.Facts(
            MINE,
            repeat,
            fate,
            flags.contains("confirmed"),
            flags.contains("acted"),
            flags.contains("verify"),
            flags.contains("elsewhere"),
            flags.contains("diverged") ? Refusal.OTHER_BRANCH : null);

    CallRules.Decision decision = CallRules.decide(facts, recordOf(found));

    assertThat(CallRules.mayClaim(facts)).isEqualTo(claims);
    assertThat(
            decision instanceof CallRules.Refuse refuse
                ? refuse.refusal().name()
                : decision.getClass().getSimpleName())
        .isEqualTo(expected);
  }

  @Test
  void onlyThisDeliverysOwnUnfinishedRecordCountsAsItsAttempt() {
    assertThat(CallRules.wasInterrupted(MINE, MINE.begun("bank", 5))).isTrue();
    for (String other : List.of("copy", "replay")) {
      assertThat(CallRules.wasInterrupted(MINE, recordOf(other))).as(other).isFalse();
    }
    assertThat(MINE.begun("bank", 5).begunAt()).isEqualTo(5);
    assertThat(MINE.begunAt()).isNull();
  }

  @Test
  void onlyThePartnerThatGotACallIsAskedAboutIt() {
    var facts =
        new CallRules.Facts(
            MINE.begun("bank", 9), Repeat.NEVER, Fate.OPEN, false, false, true, false, null);

    assertThat(CallRules.decide(facts, MINE.begun("bank", 5))).isInstanceOf(CallRules.Verify.class);
    assertThat(CallRules.decide(facts, MINE.begun("other bank", 5)))
        .isEqualTo(new CallRules.Refuse(Refusal.UNRECORDED));
  }

  private static CallRecord recordOf(String found) {
    Set<String> is = Set.of(found.split(" "));
    if (is.contains("none") || is.contains("own")) {
      return is.contains("own") ? MINE : null;
    }
    String part = is.contains("unmarked") ? "" : is.contains("part") ? "/part2" : "/part1";
    return new CallRecord(
        "key",
        is.contains("copy") || is.contains("different") ? "other" : "me",
        is.contains("step") ? "other" : "step",
        is.contains("edited") ? "+bbbb" : "+aaaa",
        "",
        (is.contains("different") ? "other" : "body") + part,
        is.contains("replay") ? 0 : 1,
        "earlier claim",
        is.contains("reply") ? "{}" : null);
  }
}

package dev.triage.simulation;

import dev.triage.crash.Fault;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Probed;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.policy.Reply;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The partners. They answer as those of a crash run do, and fail far more often. */
final class FakePartners {
  static final String TOKEN = "partner-4d8e2b6a";

  /** A null reply never comes: the connection breaks, or the call times out. */
  record Answer(Reply reply, int afterMillis) {}

  enum Fate {
    HEALTHY,
    DECLINED_TWICE,
    ALWAYS_DECLINED,
    REJECTED_UNTIL_FIXED,
    UNANSWERED_ONCE,
    /** An hour in Retry-After. */
    PUT_OFF
  }

  private record Place(int number, Step step) {}

  final List<Called> calls = new ArrayList<>();
  final List<Probed> probes = new ArrayList<>();

  /** PARTNER_DOWN or PARTNER_HANGS. */
  final Map<Step, Fault> outages = new EnumMap<>(Step.class);

  /** Hears when the answer to a call that met no outage reaches Triage. */
  Consumer<Step> onAnswerOfWorkingPartner = step -> {};

  private final World world;
  private final Map<Step, Integer> tokens = new EnumMap<>(Step.class);
  private final Map<Place, Fate> fates = new HashMap<>();
  private final Map<Place, Integer> tries = new HashMap<>();
  private final int failingPercent;
  private int fixedBelow;

  FakePartners(World world) {
    this.world = world;
    this.failingPercent = world.random.nextInt(5, 50);
  }

  String token(Step step) {
    return token(tokens.getOrDefault(step, 0));
  }

  static String token(int revocations) {
    return TOKEN + "-" + revocations + "-end";
  }

  void revokeToken(Step step) {
    tokens.merge(step, 1, Integer::sum);
  }

  /** A call that is given no fate draws one. */
  void setFate(int number, Step step, Fate fate) {
    fates.put(new Place(number, step), fate);
  }

  /** Accepts the calls that it has put off for an hour. */
  void stopPuttingOff() {
    fates.replaceAll((place, fate) -> fate == Fate.PUT_OFF ? Fate.HEALTHY : fate);
  }

  /** Stops rejecting the messages below this number. */
  void fixBelow(int number) {
    fixedBelow = number;
  }

  static String receipt(int number) {
    return "{\"receipt\":" + number + "}";
  }

  Answer call(Instance from, int number, Step step, String key, String token, String body) {
    Outcome outcome = outcome(new Place(number, step), token, body);
    boolean verified = step == Step.CHARGE && world.settings.verifies();
    outcome = verified ? world.charges.orLost(outcome) : outcome;
    // Both halves of the UUID, so that no two keys are taken for one.
    long hash = ((long) key.substring(0, 18).hashCode() << 32) ^ key.substring(18).hashCode();
    calls.add(new Called(world.loop.elapsed(), number, step, hash, outcome, from.number));
    world.trace.note(
        step.partner(),
        "m" + number + " from " + from.name + ", key " + key.substring(0, 8) + ": " + outcome);
    Fault outage = outages.get(step);
    if (outcome == Outcome.UNAUTHORIZED) {
      world.count(Hazard.TOKEN_REVOKED);
    } else if (outage != null) {
      world.count(outage == Fault.PARTNER_DOWN ? Hazard.PARTNER_DOWN : Hazard.PARTNER_HANGS);
    }
    boolean hangs =
        outage == Fault.PARTNER_HANGS
            && outcome != Outcome.UNAUTHORIZED
            && outcome != Outcome.GARBLED;
    int millis = world.random.nextInt(world.random.nextInt(10) == 0 ? 400 : 20);
    if (verified) {
      world.charges.note(from, number, outcome, millis);
    }
    return hangs
        ? new Answer(null, Settings.TIMEOUT_MILLIS)
        : new Answer(reply(outcome, number, step, token), millis);
  }

  private Reply reply(Outcome outcome, int number, Step step, String token) {
    String echo = "{\"error\":\"no " + number + " for " + token + "\"}";
    int declined = step == Step.CHARGE ? 429 : 503;
    return switch (outcome) {
      case ACCEPTED -> new Reply(200, Map.of(), receipt(number));
      case DECLINED ->
          outages.containsKey(step)
              ? new Reply(503, Map.of(), "no healthy upstream")
              : new Reply(declined, Map.of(), echo);
      case PUT_OFF -> new Reply(declined, Map.of("Retry-After", "3600"), echo);
      case REJECTED, GARBLED -> new Reply(400, Map.of(), echo);
      case UNAUTHORIZED -> new Reply(401, Map.of(), echo);
      case UNANSWERED, LOST ->
          world.random.nextBoolean() ? null : new Reply(503, Map.of(), "Backend fetch failed");
    };
  }

  private Outcome outcome(Place place, String token, String body) {
    if (!token.equals(token(place.step))) {
      return Outcome.UNAUTHORIZED;
    }
    if (!body.equals(
        place.step == Step.RECEIPT ? receipt(place.number) : World.body(place.number))) {
      return Outcome.GARBLED;
    }
    Fault outage = outages.get(place.step);
    if (outage != null) {
      return outage == Fault.PARTNER_DOWN ? Outcome.DECLINED : Outcome.UNANSWERED;
    }
    int tried = tries.merge(place, 1, Integer::sum);
    return switch (fates.computeIfAbsent(place, unused -> drawFate())) {
      case HEALTHY -> Outcome.ACCEPTED;
      case DECLINED_TWICE -> tried <= 2 ? Outcome.DECLINED : Outcome.ACCEPTED;
      case ALWAYS_DECLINED -> Outcome.DECLINED;
      case REJECTED_UNTIL_FIXED -> place.number < fixedBelow ? Outcome.ACCEPTED : Outcome.REJECTED;
      case UNANSWERED_ONCE -> tried == 1 ? Outcome.UNANSWERED : Outcome.ACCEPTED;
      case PUT_OFF -> Outcome.PUT_OFF;
    };
  }

  private Fate drawFate() {
    if (world.random.nextInt(100) >= failingPercent) {
      return Fate.HEALTHY;
    }
    return world.pick(
        List.of(
            Fate.DECLINED_TWICE,
            Fate.ALWAYS_DECLINED,
            Fate.REJECTED_UNTIL_FIXED,
            Fate.REJECTED_UNTIL_FIXED,
            Fate.UNANSWERED_ONCE));
  }

  /** A verify route's GET. A 200 has the charge's receipt, "none", or something else. */
  Answer findCharge(int number, String token) {
    Fault outage = outages.get(Step.CHARGE);
    int millis = world.random.nextInt(50);
    Reply reply;
    if (!token.equals(token(Step.CHARGE))) {
      reply = new Reply(401, Map.of(), "");
    } else if (outage != null || world.random.nextInt(8) == 0) {
      world.charges.unanswered.add(number);
      reply = outage == Fault.PARTNER_HANGS ? null : new Reply(503, Map.of(), "");
    } else if (world.random.nextInt(6) == 0) {
      world.charges.unanswered.add(number);
      reply = new Reply(200, Map.of(), "pending");
    } else {
      reply = new Reply(200, Map.of(), world.charges.show(number) ? receipt(number) : "none");
    }
    world.trace.note("charge", "m" + number + " is looked up: " + reply);
    return new Answer(reply, reply == null ? Settings.TIMEOUT_MILLIS : millis);
  }

  /** Whether a HEAD request finds the partner there. A refusal shows that it is. */
  boolean probe(Step step, String token) {
    Outcome outcome =
        !token.equals(token(step))
            ? Outcome.UNAUTHORIZED
            : outages.containsKey(step) ? Outcome.DECLINED : Outcome.REJECTED;
    probes.add(new Probed(world.loop.elapsed(), step, outcome));
    world.trace.note(step.partner(), "probe: " + outcome);
    return outcome != Outcome.DECLINED;
  }
}

package dev.triage.crash;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The partners of a run, on one server. They answer by each message's fate, unless ailing. */
final class Partners implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** What all tokens start with. */
  static final String TOKEN = "partner-4d8e2b6a";

  private final Partner server = Partner.startUnrecorded();
  final boolean verifies;
  private final Workload workload;
  private final Recorder recorder;
  private final Map<Step, Fault> ailments = new ConcurrentHashMap<>();
  private final Map<Step, Integer> tokens = new ConcurrentHashMap<>();
  private final Map<List<Object>, Integer> tries = new ConcurrentHashMap<>();
  private final Map<Integer, Integer> editions = new ConcurrentHashMap<>();
  private final AtomicInteger mendedBelow = new AtomicInteger();
  private volatile boolean putsOff = true;

  Partners(Workload workload, Recorder recorder, boolean verifies) {
    this.verifies = verifies;
    this.workload = workload;
    this.recorder = recorder;
    server.answer(this::answer);
  }

  Partner server() {
    return server;
  }

  String url(Step step) {
    return server.url() + "/" + step.partner();
  }

  String token(Step step) {
    return TOKEN + "-" + step.partner() + "-" + tokens.getOrDefault(step, 0) + "-end";
  }

  void revokeToken(Step step) {
    tokens.merge(step, 1, Integer::sum);
  }

  void ail(Step step, Fault ailment) {
    ailments.put(step, ailment);
  }

  void heal(Step step) {
    ailments.remove(step);
  }

  /** Accepts the calls that it has put off for an hour. */
  void stopPuttingOff() {
    putsOff = false;
  }

  /** Stops rejecting the messages sent so far. */
  void mendBelow(int id) {
    mendedBelow.set(id);
  }

  /** The edition of the routes that last called, or 0. */
  int edition(int instance) {
    return editions.getOrDefault(instance, 0);
  }

  private Answer answer(Call call) {
    Step step = Step.valueOf(call.path().substring(1).toUpperCase(Locale.ROOT));
    if (call.method().equals("HEAD")) {
      return answerProbe(call, step);
    }
    int id = Workload.id(call.header("X-Correlation-ID"));
    if (call.method().equals("GET")) {
      return answerLookup(call, id);
    }
    int instance = Integer.parseInt(call.header("X-Instance"));
    editions.put(instance, Integer.valueOf(call.header("X-Edition")));
    Fault ailment = ailments.get(step);
    Outcome outcome = outcome(call, id, step, ailment);
    recorder.called(id, step, hash(call.key()), outcome, instance);
    Wait.millis(workload.replyMillis(id));
    String echo = "{\"error\":\"no " + id + " for " + call.header("Authorization") + "\"}";
    return switch (outcome) {
      case ACCEPTED -> Answer.status(200).body(receipt(id));
      case DECLINED -> declined(step, ailment, echo);
      case PUT_OFF -> declined(step, ailment, echo).header("Retry-After", "3600");
      case REJECTED, GARBLED -> Answer.status(400).body(echo);
      case UNAUTHORIZED -> Answer.status(401).body(echo);
      case LOST -> Answer.status(502).body("Bad Gateway");
      case UNANSWERED -> {
        if (ailment == Fault.PARTNER_HANGS) {
          Wait.millis(TIMEOUT.toMillis() * 10);
        }
        if (ailment == null && Integer.bitCount(id) % 2 == 0) {
          yield Answer.status(503).header("Retry-After", "0").body("Backend fetch failed");
        }
        yield ailment == Fault.PARTNER_DRIPS
            ? Answer.drip(Duration.ofMillis(200))
            : Answer.hangUp();
      }
    };
  }

  private Answer answerProbe(Call call, Step step) {
    Outcome outcome =
        !isAuthorised(call, step)
            ? Outcome.UNAUTHORIZED
            : ailments.containsKey(step) ? Outcome.DECLINED : Outcome.REJECTED;
    recorder.probed(step, outcome);
    return Answer.status(
        switch (outcome) {
          case UNAUTHORIZED -> 401;
          case DECLINED -> 503;
          default -> 405;
        });
  }

  private Answer answerLookup(Call call, int id) {
    if (!isAuthorised(call, Step.CHARGE)) {
      return Answer.status(401);
    } else if (ailments.containsKey(Step.CHARGE)) {
      return Answer.status(503);
    }
    return Answer.status(200)
        .header("Charged", String.valueOf(recorder.show(id)))
        .body(receipt(id));
  }

  private boolean isAuthorised(Call call, Step step) {
    return ("Bearer " + token(step)).equals(call.header("Authorization"));
  }

  private static Answer declined(Step step, Fault ailment, String echo) {
    if (step != Step.CHARGE) {
      return Answer.status(503).body(echo);
    }
    return ailment == null
        ? Answer.status(429).body(echo)
        : Answer.status(503).body("no healthy upstream");
  }

  private Outcome outcome(Call call, int id, Step step, Fault ailment) {
    if (!isAuthorised(call, step)) {
      return Outcome.UNAUTHORIZED;
    }
    if (!call.body().equals(step == Step.RECEIPT ? receipt(id) : workload.body(id))) {
      return Outcome.GARBLED;
    }
    if (ailment != null) {
      return ailment == Fault.PARTNER_DOWN ? Outcome.DECLINED : Outcome.UNANSWERED;
    }
    return switch (workload.fate(id, step)) {
      case HEALTHY -> Outcome.ACCEPTED;
      case FLAKY -> countTry(id, step) <= 2 ? Outcome.DECLINED : Outcome.ACCEPTED;
      case DOOMED -> Outcome.DECLINED;
      case BAD -> id < mendedBelow.get() ? Outcome.ACCEPTED : Outcome.REJECTED;
      case DROPPED -> {
        int tried = countTry(id, step);
        boolean losesOne = verifies && step == Step.CHARGE;
        yield losesOne && tried == 1
            ? Outcome.LOST
            : tried == (losesOne ? 2 : 1) ? Outcome.UNANSWERED : Outcome.ACCEPTED;
      }
      case STUCK -> putsOff ? Outcome.PUT_OFF : Outcome.ACCEPTED;
    };
  }

  private int countTry(int id, Step step) {
    return tries.merge(List.of(id, step), 1, Integer::sum);
  }

  /** A charge's reply is its receipt's body, so a recorded reply that comes back wrong is seen. */
  private static String receipt(int id) {
    return "{\"receipt\":" + id + "}";
  }

  /** FNV-1a. String.hashCode has too few bits to tell a million keys apart. */
  private static long hash(String key) {
    return String.valueOf(key)
        .chars()
        .asLongStream()
        .reduce(0xcbf29ce484222325L, (hash, c) -> (hash ^ c) * 0x100000001b3L);
  }

  @Override
  public void close() {
    server.close();
  }
}

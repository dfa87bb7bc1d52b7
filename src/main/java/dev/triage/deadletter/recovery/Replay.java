package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.QueueScan.Letter;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.LetterSearch.Match;
import dev.triage.ledger.Letters.Life;
import dev.triage.messaging.InboundMessage;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sends chosen letters back to their source queues, at a pace, after trying a few of them. */
final class Replay {
  /** How many go to each source queue before the replay waits to see what becomes of them. */
  private static final int TRIAL = 10;

  /** After a delay, at most this much of the pace is made up in a burst. */
  private static final long CATCH_UP_NANOS = 50_000_000;

  private final Job job;
  private final Options options;
  private final ReplayTracker returns;
  private final BodyEdit edited;
  private final Map<String, List<Life>> onTrial = new HashMap<>();
  private final Map<String, Boolean> verdicts = new HashMap<>();
  private final List<String> stops = new ArrayList<>();
  private long nextAt = System.nanoTime();

  Replay(Job job, Options options, ReplayTracker returns, BodyEdit edited) {
    this.job = job;
    this.options = options;
    this.returns = returns;
    this.edited = edited;
  }

  /** Takes the letters of one dead-letter queue, in their original order. */
  void run(QueueScan pass, List<Match> chosen) throws JMSException {
    int absent =
        new OrderedScan(pass, chosen, (letter, source) -> send(pass, letter, source)).run();
    job.update(tally -> tally.gone += absent);
  }

  /** Empty unless the replay gave up on some source queue. */
  String whyStopped() {
    return String.join(" ", stops);
  }

  private boolean send(QueueScan pass, Letter letter, String source) throws JMSException {
    if (!options.force() && !mayGoOn(pass, source, letter.life())) {
      return false;
    }
    keepPace(pass);
    Envelope last = letter.envelope();
    Map<String, Object> envelope = last.properties();
    envelope.remove("triageReason");
    envelope.put("triageReplays", letter.life().replays() + 1);
    envelope.put("triageForced", options.force());
    envelope.put("triageConfirmed", options.confirmUnknown() && last.outcomeUnknown());
    byte[] body = options.body();
    InboundMessage message = body == null ? letter.message() : edited.of(letter, body);
    Life life = letter.life();
    pass.replay(
        letter, source, MessageProperties.relabel(message, envelope), () -> returns.expect(life));
    returns.lookNowAndThen();
    return true;
  }

  private boolean mayGoOn(QueueScan pass, String source, Life next) throws JMSException {
    List<Life> trial = onTrial.computeIfAbsent(source, name -> new ArrayList<>());
    if (!verdicts.containsKey(source) && trial.size() >= TRIAL) {
      pass.commit();
      job.doing("Waiting to see what becomes of the first " + TRIAL);
      switch (returns.awaitTrial(trial)) {
        case DELIVERED -> verdicts.put(source, true);
        case FAILED -> stop(source, "failed again. Mend the cause, or add --force.");
        case WAITING ->
            stop(source, "have not been delivered yet. Try again once they are, or add --force.");
        // These made no call, so they say nothing about the rest.
        case SUPERSEDED, RETURNED -> trial.clear();
      }
      job.doing("Replaying");
    }
    if (!verdicts.containsKey(source)) {
      trial.add(next);
    }
    return verdicts.getOrDefault(source, true);
  }

  private void stop(String source, String why) {
    verdicts.put(source, false);
    stops.add("Stopped, because the first ones sent to " + source + " " + why);
  }

  private void keepPace(QueueScan pass) throws JMSException {
    if (options.perSecond() > 0) {
      if (nextAt - System.nanoTime() > 0) {
        pass.commit();
        job.sleep((nextAt - System.nanoTime()) / 1_000_000);
      }
      long earliest = System.nanoTime() - CATCH_UP_NANOS;
      nextAt = (nextAt - earliest > 0 ? nextAt : earliest) + (long) (1e9 / options.perSecond());
    }
  }
}

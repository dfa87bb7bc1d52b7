package dev.triage.call;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.config.Secrets;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.PendingMessage;
import dev.triage.ledger.CallStore;
import dev.triage.model.CallId;
import dev.triage.model.CallKeys;
import dev.triage.model.CallRecord;
import dev.triage.model.CallRules;
import dev.triage.model.KeyUses;
import dev.triage.model.Refusal;
import dev.triage.model.Repeat;
import dev.triage.model.RetryState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes and reads the ledger's records of calls, as {@link CallRules} decides. */
public final class CallRecorder {
  private final CallStore store;
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();

  /** On its way to or from the ledger, a reply takes several times its size. */
  private final Object oneLargeReply = new Object();

  public CallRecorder(CallStore store) {
    this.store = store;
  }

  /** The record of a prepared call. {@code claim} is random. */
  public static CallRecord recordOf(
      Transport call, Effect effect, Origin origin, CallKeys keys, long claim) {
    CallId id = call.id();
    String parts = id.partMarks().get();
    String target = effect.target();
    String key =
        switch (effect.repeat()) {
          case ALWAYS -> keys.forPartner(id);
          case NEVER -> keys.forLedger(id);
          case IF_IN_DOUBT -> {
            // The record is this message's alone: a copy's repeat under the same key is harmless.
            String own = origin.id() + "\n" + id.ledgerPath();
            if (call.needsKey() && call.keyOfRoute() != null) {
              // Its key does not go by its place, so no other call can be mistaken for it.
              own += "\n" + call.keyOfRoute() + parts;
              target = own;
            }
            yield sha256Hex(own).substring(0, 36);
          }
        };
    return new CallRecord(
        key,
        origin.id(),
        id.ledgerPath(),
        id.signature(),
        target.isEmpty() ? "" : sha256Hex(target).substring(0, 12),
        sha256Hex(origin.fingerprint() + call.fingerprint()).substring(0, 32) + parts,
        origin.replays(),
        (effect.repeat() == Repeat.ALWAYS ? CallRecord.PLACE : "") + Long.toHexString(claim),
        null);
  }

  /** False while a copy of the message is making the call here. Its result is worth waiting for. */
  boolean reserve(CallRecord record) {
    return underWay.add(record.key());
  }

  void unreserve(CallRecord record) {
    underWay.remove(record.key());
  }

  /**
   * Decides what becomes of a call. Before it says send, the record is in the ledger.
   *
   * @param notMade whether a verify route has just said that the partner has not acted
   */
  CallRules.Decision claim(
      RunContext context, Transport call, CallRecord mine, Repeat repeat, boolean notMade) {
    CallId id = call.id();
    String partner = call.partner().name();
    RetryState.Doubt doubt = context.history.doubtOf(id);
    // A saved doubt outlasts the redelivered flag that gave rise to it.
    boolean otherLedger =
        context.message.past == PendingMessage.Past.UNKNOWN
            || (doubt != null && doubt.claim().isEmpty());
    // The operator's word is not about a bean's later sends, which share the path.
    boolean acted =
        context.keys.acted(id) != null
            && (!id.isSentByCode() || store.find(mine.key()).isPresent());
    CallRules.Facts facts =
        new CallRules.Facts(
            mine,
            repeat,
            context.keys.fate(id),
            context.keys.isConfirmed(id),
            acted,
            call.verifyAfter() != null,
            otherLedger && !notMade,
            context.message.isFirstRun() ? null : divergence(context, id, partner, mine, repeat));
    CallRecord found =
        CallRules.mayClaim(facts) ? store.claim(mine) : store.relyOn(mine).orElse(null);
    CallRules.Decision decision = CallRules.decide(facts, found);
    if (decision instanceof CallRules.Replace replace) {
      store.release(replace.earlier());
      return claim(context, call, mine, repeat, notMade);
    } else if (!(decision instanceof CallRules.Refuse || decision instanceof CallRules.Verify)) {
      context.divergence.passed(id);
    } else if (found != null && CallRules.wasInterrupted(mine, found)) {
      context.history.markInterrupted(id, found.begunAt(), partner);
    }
    return decision;
  }

  private @Nullable Refusal divergence(
      RunContext context, CallId id, String partner, CallRecord mine, Repeat repeat) {
    Supplier<List<CallRecord>> records = () -> store.of(mine.letterId());
    KeyUses uses = context.history.keyUses();
    if (repeat == Repeat.ALWAYS) {
      return context.divergence.ofPlace(mine, records);
    } else if (repeat == Repeat.NEVER && uses.mayHaveBeenUsed(id, partner)) {
      return Refusal.WAS_IDEMPOTENT;
    }
    List<String> keyed = mine.target().isEmpty() ? uses.usedPaths() : List.of();
    Refusal refusal = context.divergence.ofAlternative(id, true, context.plan.steps(), keyed);
    return refusal != null
        ? refusal
        : context.divergence.ofCall(mine, context.plan.steps(), records);
  }

  /**
   * For a rerun's call to an idempotent partner: null unless it takes the place of another call.
   */
  @Nullable Refusal divergence(RunContext context, CallId id) {
    KeyUses uses = context.history.keyUses();
    List<String> others = new ArrayList<>(uses.usedPaths());
    others.addAll(context.divergence.httpCallsAhead(() -> store.of(context.origin.id())));
    return context.divergence.ofAlternative(id, !uses.isUsed(id), context.plan.steps(), others);
  }

  RecordedResponse responseOf(CallRecord record) {
    if (!CallRecord.LARGE.equals(record.reply())) {
      return RecordedResponse.load(Objects.requireNonNull(record.reply()));
    }
    synchronized (oneLargeReply) {
      return RecordedResponse.load(store.replyOf(record));
    }
  }

  void finish(CallRecord record, RecordedResponse response, Secrets secrets) {
    if (!(response.body() instanceof LargeReply large)) {
      store.finish(record, response.store(secrets));
      return;
    }
    synchronized (oneLargeReply) {
      store.finish(record, response.withBody(large.read().get()).store(secrets));
    }
  }

  /** Gives a reply to a call that is said to have succeeded, unless it has one by now. */
  void finishAssumed(CallRecord record, RecordedResponse response, Secrets secrets) {
    if (store.claim(record).reply() == null) {
      finish(record, response, secrets);
    }
  }

  /** The instance that began the call may have got its reply after all. */
  void releaseUnlessFinished(CallRecord record) {
    if (store.find(record.key()).filter(row -> row.reply() == null).isPresent()) {
      store.release(record);
    }
  }

  void release(CallRecord record) {
    store.release(record);
  }
}

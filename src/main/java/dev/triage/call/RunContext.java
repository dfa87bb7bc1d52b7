package dev.triage.call;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.model.CallHistory;
import dev.triage.model.CallKeys;
import dev.triage.model.DivergenceCheck;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.model.StoredRetryState;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the steps and calls of one run share, and how they have failed. Split parts share it too, so
 * that no aggregation can swallow a failure.
 */
public final class RunContext {
  /** An exception, so that steps such as idempotentConsumer undo what they began. */
  public static final class StoppedException extends Exception {
    private static final long serialVersionUID = 1L;

    private StoppedException() {
      super("The message stays on its queue.", null, false, false);
    }
  }

  final CallServices services;
  final RouteRun run;
  final FeedPlan plan;
  final RunAdapter adapter;
  final PendingMessage message;
  final Origin origin;
  final CallHistory history;
  final CallKeys keys;
  final DivergenceCheck divergence = new DivergenceCheck();
  final LastReply lastReply = new LastReply();
  volatile boolean hasLookedUp;

  private final List<StepFailure> failures = new ArrayList<>(0);
  private final IdentityHashMap<Throwable, Fault> faults = new IdentityHashMap<>(0);

  public RunContext(CallServices services, RouteRun run, RunAdapter adapter) {
    this.services = services;
    this.run = run;
    this.plan = run.plan();
    this.adapter = adapter;
    this.message = run.message;
    this.origin = message.origin;
    this.history = message.calls;
    this.keys = origin.callKeys();
  }

  public RouteRun run() {
    return run;
  }

  /** Whether the run has had a reply that a rerun would ask for again. */
  public boolean hasLookedUp() {
    return hasLookedUp;
  }

  /** Cuts the run short. The step that asks must end with the exception. */
  public StoppedException stop() {
    run.cut();
    return new StoppedException();
  }

  /** An exception leaves a step. The first step that it leaves is where it arose. */
  public void thrownAt(Exception thrown, Supplier<StepLocation> location) {
    if (!run.isCut() && faultOf(thrown) == null) {
      explain(thrown, new Fault.Thrown(location.get()));
    }
  }

  /** The route has not handled this exception. If it is final, the message cannot be delivered. */
  public void unhandled(Exception thrown) {
    if (!run.isCut() && faultOf(thrown) instanceof Fault.Final last) {
      add(last.failure());
    }
  }

  /** A new exception for the first unhandled failure, made from its text; null if there is none. */
  public synchronized @Nullable Exception raiseUnhandled(Function<String, Exception> create) {
    if (failures.isEmpty()) {
      return null;
    }
    Exception thrown = create.apply(failures.get(0).why());
    explain(thrown, new Fault.Final(failures.get(0)));
    return thrown;
  }

  /** The failures of a run that was not cut, and whose route has ended. Empty if it succeeded. */
  public List<StepFailure> failures(@Nullable Throwable thrown) {
    if (thrown != null) {
      add(failureOf(thrown));
    }
    synchronized (this) {
      return List.copyOf(failures);
    }
  }

  /** How a route that has ended with this exception has failed. */
  StepFailure failureOf(Throwable thrown) {
    return faultOf(thrown) instanceof Fault.Final last
        ? last.failure()
        : lastReply.addTo(FailureEvaluator.ofStep(this, thrown, () -> StepLocation.NONE).failure());
  }

  private synchronized void add(StepFailure failure) {
    if (!failures.contains(failure)) {
      failures.add(failure);
    }
  }

  synchronized void explain(Throwable thrown, Fault fault) {

    faults.put(thrown, fault);
  }

  /** What is known of an exception, or of one that it wraps. */
  synchronized @Nullable Fault faultOf(Throwable thrown) {
    return causesOf(thrown).map(faults::get).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** The exception and its causes, which can form a circle. */
  static Stream<Throwable> causesOf(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(20);
  }

  synchronized void forget(Throwable thrown) {
    faults.remove(thrown);
  }

  /** An attempt is in the ledger before anything follows from it. */
  void save(String path, RetryState state, Runnable then, Runnable interrupted) {
    history.setRetryState(path, state);
    String json = StoredRetryState.write(state);
    Runnable write = () -> services.attempts().save(origin.queue(), origin.messageId(), path, json);
    OutageQueue.Task inTurn =
        () -> {
          message.writeDeferred();
          write.run();
        };
    services.ledgerOutage().runOrWait(run, inTurn, then, deferring(write, interrupted));
  }

  /** What to do if the run is interrupted while this write waits for the ledger. */
  Runnable deferring(Runnable write, Runnable then) {
    return () -> {
      message.defer(write);
      then.run();
    };
  }

  long now() {
    return services.workers().millis();
  }

  String mask(String text) {
    return adapter.mask(text);
  }
}

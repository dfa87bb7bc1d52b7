package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;

import dev.triage.call.Effect;
import dev.triage.call.RecordedResponse;
import dev.triage.call.RunContext;
import dev.triage.call.Transport;
import dev.triage.call.VerifyAnswer;
import dev.triage.config.PartnerConfig;
import dev.triage.crash.Step;
import dev.triage.gate.Probe;
import dev.triage.model.CallId;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.policy.Thrown;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One attempt at an HTTP call to the {@link FakePartners}. */
class FakeTransport implements Transport {
  private final RunContext context;
  private final World world;
  private final Instance instance;
  private final FakeRoute.Exchange exchange;
  private final Step step;
  private final PartnerConfig partner;
  private String key;
  private String token;
  private Reply reply;

  FakeTransport(
      RunContext context,
      World world,
      Instance instance,
      FakeRoute.Exchange exchange,
      Step step,
      PartnerConfig partner) {
    this.context = context;
    this.world = world;
    this.instance = instance;
    this.exchange = exchange;
    this.step = step;
    this.partner = partner;
  }

  @Override
  public CallId id() {
    return FakeRoute.callIdOf(step);
  }

  @Override
  public StepLocation location() {
    return FakeRoute.locationOf(step);
  }

  @Override
  public PartnerConfig partner() {
    return partner;
  }

  @Override
  public String destination() {
    return Settings.url(step);
  }

  @Override
  public String method() {
    return step == Step.PRICE ? "PUT" : "POST";
  }

  @Override
  public Effect effect() {
    return Effect.overHttp(partner, method());
  }

  @Override
  public boolean needsKey() {
    return method().equals("POST");
  }

  @Override
  public void prepare(String idempotencyKey) {
    key = idempotencyKey;
  }

  @Override
  public String fingerprint() {
    return Integer.toHexString(exchange.body.hashCode());
  }

  @Override
  public String describe(int limit) {
    return method() + " " + destination() + "\n\n" + exchange.body;
  }

  @Override
  public Outcome authorise() {
    token = instance.token(step);
    return null;
  }

  @Override
  public Probe probe(Scheduler clock, Executor threads) {
    return then ->
        threads.execute(
            () ->
                then.accept(
                    new Probe.Result(world.partners.probe(step, instance.token(step)), null)));
  }

  @Override
  public void send(boolean repeatable, Consumer<Outcome> then) {
    instance.reach(Hazard.KILL_BEFORE_CALL);
    if (!instance.isAlive()) {
      return;
    }
    FakePartners.Answer answer = request(token);
    reply = answer.reply();
    boolean working = !world.partners.outages.containsKey(step);
    instance.reach(Hazard.KILL_AFTER_CALL);
    instance.after(
        answer.afterMillis() * MILLI,
        () -> {
          if (working) {
            world.partners.onAnswerOfWorkingPartner.accept(step);
          }
          then.accept(outcomeOf(answer));
        });
  }

  FakePartners.Answer request(String credential) {
    return world.partners.call(instance, exchange.number, step, key, credential, exchange.body);
  }

  /** The verify route is one GET, whose body says what the partner has found. */
  @Override
  public void verify(
      dev.triage.model.Step around, String idempotencyKey, Consumer<VerifyAnswer> then) {
    FakeRoute.Exchange copy = new FakeRoute.Exchange(exchange.number, exchange.body);
    StepLocation location = new StepLocation(id().path() + "/" + around.id() + "/find", "find");
    FakeRoute.call(
        context,
        location,
        () -> new Lookup(copy, location),
        thrown -> {
          boolean made = copy.body.equals(FakePartners.receipt(copy.number));
          String header = made ? "true" : copy.body.equals("none") ? "false" : null;
          if (thrown == null) {
            world.count(
                header == null
                    ? Hazard.NOT_VERIFIED
                    : made ? Hazard.VERIFIED_AS_MADE : Hazard.VERIFIED_AS_NOT_MADE);
            killPerhaps();
          }
          then.accept(new VerifyAnswer(header, copy.body, copy.body, thrown));
        });
  }

  private void killPerhaps() {
    if (world.charges.drawKill()) {
      world.count(Hazard.KILL_IN_VERIFICATION);
      Hazard when =
          world.pick(
              List.of(
                  Hazard.KILL_BEFORE_COMMIT,
                  Hazard.KILL_AFTER_COMMIT,
                  Hazard.KILL_BEFORE_CALL,
                  Hazard.KILL_AFTER_CALL));
      instance.killAt(when, world.random.nextInt(3));
    }
  }

  private final class Lookup extends FakeTransport {
    private final StepLocation location;

    Lookup(FakeRoute.Exchange copy, StepLocation location) {
      super(context, world, instance, copy, step, partner);
      this.location = location;
    }

    @Override
    public CallId id() {
      return new CallId(location.path(), location.path(), "", () -> "", false);
    }

    @Override
    public StepLocation location() {
      return location;
    }

    @Override
    public String method() {
      return "GET";
    }

    @Override
    FakePartners.Answer request(String credential) {
      return world.partners.findCharge(exchange.number, credential);
    }
  }

  private Outcome outcomeOf(FakePartners.Answer answer) {
    if (reply != null) {
      return new Outcome(reply.successful() ? null : new Failure(method(), "/", reply, null), true);
    }
    Thrown.Kind kind =
        answer.afterMillis() == Settings.TIMEOUT_MILLIS
            ? Thrown.Kind.TIMED_OUT
            : Thrown.Kind.BROKEN_OFF;
    Thrown thrown = new Thrown(kind, List.of(IOException.class.getName()), "No reply");
    return new Outcome(new Failure(method(), "/", null, thrown), true);
  }

  @Override
  public RecordedResponse accept() {
    return new RecordedResponse(Map.of(), false, reply.body());
  }

  @Override
  public void apply(RecordedResponse response) {
    exchange.body = (String) response.body();
  }

  @Override
  public Exception exception() {
    return new CallFailed();
  }

  @Override
  public Exception exceptionFor(StepFailure failure) {
    return new CallFailed();
  }

  /** Has no stack trace, which would cost more than the rest of the call. */
  private static final class CallFailed extends Exception {
    private static final long serialVersionUID = 1L;

    CallFailed() {
      super("The call failed.", null, false, false);
    }
  }
}

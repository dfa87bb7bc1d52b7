package dev.triage.simulation;

import static java.util.stream.Collectors.toMap;

import dev.triage.call.Call;
import dev.triage.call.CallServices;
import dev.triage.call.Completion;
import dev.triage.call.RetryableStep;
import dev.triage.call.RunAdapter;
import dev.triage.call.RunContext;
import dev.triage.call.StepRetry;
import dev.triage.call.Transport;
import dev.triage.config.PartnerConfig;
import dev.triage.crash.Feed;
import dev.triage.crash.Step;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.RouteRunner;
import dev.triage.gate.Gate;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallId;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Thrown;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes Camel's place: it makes a feed's calls in turn, each with the last one's reply. */
final class FakeRoute implements RouteRunner, RunAdapter {
  private static final Map<Step, dev.triage.model.Step> STEPS =
      Stream.of(Step.values())
          .collect(
              toMap(
                  step -> step,
                  step -> dev.triage.model.Step.implied(step.partner(), "", step.partner())));

  /** A message on its way through the route. */
  static final class Exchange {
    final int number;
    String body;

    Exchange(int number, String body) {
      this.number = number;
      this.body = body;
    }
  }

  private final World world;
  private final Instance instance;
  private final CallServices services;
  private final Feed feed;
  private final FeedPlan plan;

  FakeRoute(World world, Instance instance, CallServices services, Feed feed) {
    this.world = world;
    this.instance = instance;
    this.services = services;
    this.feed = feed;
    // The fake broker ignores a selector, but a change of it makes the feed subscribe again.
    String selector = world.settings.edited() && world.random.nextInt(3) == 0 ? "TRUE" : null;
    this.plan =
        new FeedPlan(
            feed.queue(),
            feed.queue(),
            selector,
            null,
            world.settings.config(),
            STEPS.values().stream().collect(toMap(step -> step.ledgerId(), step -> step)),
            Instance.SECRETS);
  }

  static CallId callIdOf(Step step) {
    var known = STEPS.get(step);
    return new CallId(known.id(), known.ledgerId(), known.signature(), () -> "", false);
  }

  static StepLocation locationOf(Step step) {
    return new StepLocation(STEPS.get(step).id(), step.partner());
  }

  @Override
  public FeedPlan plan() {
    return plan;
  }

  @Override
  public MessageKeys keysOf(InboundMessage message, Origin origin) {
    world.trace.name(origin.id(), message.correlationId());
    return new MessageKeys(plan.isOrdered() ? message.group() : null, message.group(), null);
  }

  @Override
  public void run(RouteRun run) {
    RunContext context = new RunContext(services, run, this);
    FakeMessage message = (FakeMessage) run.message.origin.message();
    runFrom(0, context, new Exchange(message.number(), message.body()));
  }

  private void runFrom(int index, RunContext context, Exchange exchange) {
    if (index == feed.steps().size()) {
      end(context, null);
      return;
    }
    Step step = feed.steps().get(index);
    PartnerConfig partner = Settings.partner(plan.config(), step);
    call(
        context,
        locationOf(step),
        () -> new FakeTransport(context, world, instance, exchange, step, partner),
        thrown -> {
          if (thrown == null) {
            runFrom(index + 1, context, exchange);
          } else {
            end(context, thrown);
          }
        });
  }

  /** One step that is a call, with its retries. */
  static void call(
      RunContext context, StepLocation location, Supplier<Transport> attempts, Completion then) {
    RetryableStep step =
        new RetryableStep() {
          @Override
          public StepLocation location() {
            return location;
          }

          @Override
          public void attempt(Completion completion) {
            Call.start(context, attempts.get(), completion);
          }
        };
    StepRetry.start(context, step, then);
  }

  private static void end(RunContext context, Exception thrown) {
    RouteRun run = context.run();
    if (run.isCut()) {
      run.interrupted();
      return;
    }
    List<StepFailure> failures = context.failures(thrown);
    if (failures.isEmpty()) {
      run.succeeded(() -> {});
    } else {
      run.failed(failures);
    }
  }

  /** No message of a history has a requester. */
  @Override
  public void answerFailure(PendingMessage message, DeadLetterDetails deadLetter) {}

  @Override
  public Duration longestCall() {
    return Duration.ofMillis(Settings.TIMEOUT_MILLIS);
  }

  @Override
  public String mask(String text) {
    return Instance.SECRETS.mask(text);
  }

  @Override
  public Thrown describe(Throwable thrown) {
    return new Thrown(
        Thrown.Kind.UNCLASSIFIED, List.of(thrown.getClass().getName()), thrown.toString());
  }

  @Override
  public void credentialRefused(Transport call, Gate.Permit permit, String why, int status) {
    instance.credentialRefused(call.partner(), permit, why, status);
  }
}

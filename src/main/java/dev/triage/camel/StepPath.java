package dev.triage.camel;

import dev.triage.call.RunContext;
import dev.triage.call.Transport;
import dev.triage.camel.uri.WrittenUris;
import dev.triage.delivery.Activity;
import dev.triage.model.CallId;
import dev.triage.model.Step;
import dev.triage.model.Step.BodyUse;
import dev.triage.model.StepLocation;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.SafeCopyProperty;
import org.jspecify.annotations.Nullable;

/**
 * What ties an exchange to its message, and where in the route it stands. It rides where neither
 * removeHeaders nor removeProperties reaches. An exchange without one is not on a feed.
 */
public final class StepPath implements SafeCopyProperty {
  /** Makes a call, and leaves its reply or its exception on the exchange. */
  public interface Caller {
    void call(Transport transport, Exchange exchange, AsyncCallback callback);
  }

  /**
   * The message and how its calls are made.
   *
   * @param run null where nothing is retried or recorded: in a wireTap or an onCompletion
   * @param activity null if nothing looks for stalls
   * @param untracked what makes the calls then
   */
  public record Scope(
      MessageContext message,
      @Nullable RunContext run,
      @Nullable Activity activity,
      Caller untracked) {}

  private static final String PROPERTY = "TriageStepPath";

  final Scope scope;
  final Step.Kind kind;

  /** Whether a doTry further out stands ready to catch a failure. */
  final boolean caught;

  /** Whether it is in a part of a list that a reply may have made, and so may differ on a rerun. */
  private final boolean lookedUp;

  private final @Nullable StepPath outer;
  private final Step step;
  private final int times;
  private final int index;
  private @Nullable Map<String, Integer> completed;
  private @Nullable Exchange enteredBy;
  private @Nullable Object part;
  private @Nullable String partMark;

  private StepPath(
      Scope scope, @Nullable StepPath outer, Step step, int times, int index, boolean lookedUp) {
    this.scope = scope;
    this.outer = outer;
    this.step = step;
    this.kind = step.kind();
    this.times = times;
    this.index = index;
    this.caught = step.tried() || (outer != null && outer.caught);
    this.lookedUp = lookedUp;
  }

  public static void start(Scope scope, Exchange exchange) {
    new StepPath(scope, null, Step.ROUTE, 0, -1, false).putOn(exchange);
  }

  /** The exchange's path, which takes note of a split part or a loop round that has just begun. */
  public static @Nullable StepPath of(Exchange exchange) {
    StepPath path = exchange.getExchangeExtension().getSafeCopyProperty(PROPERTY, StepPath.class);
    return path == null ? null : path.indexed(exchange);
  }

  /** Null if the exchange is not on a feed. */
  public static @Nullable WrittenUris urisOf(Exchange exchange) {
    StepPath path = of(exchange);
    return path == null ? null : path.message().uris;
  }

  public MessageContext message() {
    return scope.message();
  }

  private StepPath indexed(Exchange exchange) {
    ExchangePropertyKey counter = counterOf(kind);
    // The exchange that is being split may still carry the index of an earlier split.
    boolean mayBegin = kind == Step.Kind.LOOP || (index < 0 && exchange != enteredBy);
    if (counter != null
        && mayBegin
        && exchange.getProperty(counter) instanceof Integer now
        && now != index) {
      StepPath begun = new StepPath(scope, outer, step, times, now, lookedUp);
      begun.part =
          switch (kind) {
            case SPLIT -> exchange.getMessage().getBody();
            case RECIPIENTS -> exchange.getProperty(ExchangePropertyKey.RECIPIENT_LIST_ENDPOINT);
            default -> null;
          };
      return begun.putOn(exchange);
    }
    return this;
  }

  static @Nullable ExchangePropertyKey counterOf(Step.Kind kind) {
    return switch (kind) {
      case SPLIT -> ExchangePropertyKey.SPLIT_INDEX;
      case LOOP -> ExchangePropertyKey.LOOP_INDEX;
      case RECIPIENTS -> ExchangePropertyKey.MULTICAST_INDEX;
      default -> null;
    };
  }

  /** The same place, for another view of the message. */
  StepPath with(MessageContext message) {
    Scope own = new Scope(message, scope.run(), scope.activity(), scope.untracked());
    return new StepPath(own, outer, step, times, index, lookedUp);
  }

  StepPath putOn(Exchange exchange) {
    exchange.getExchangeExtension().setSafeCopyProperty(PROPERTY, this);
    return this;
  }

  /** Puts the exchange within a step. */
  void enter(Step step, Exchange exchange) {
    StepPath within = within(step);
    within.enteredBy = exchange;
    within.putOn(exchange);
  }

  /** The path within a step. A step that is reached again, as in an onException, is a new call. */
  StepPath within(Step step) {
    Scope within =
        step.kind() == Step.Kind.DETACHED
            ? new Scope(message(), null, scope.activity(), scope.untracked())
            : scope;
    RunContext run = within.run();
    boolean list =
        switch (step.kind()) {
          case SPLIT, RECIPIENTS, SLIP -> true;
          default -> false;
        };
    boolean afterReply = list && run != null && run.hasLookedUp();
    return new StepPath(within, this, step, timesCompleted(step), -1, lookedUp || afterReply);
  }

  private synchronized int timesCompleted(Step step) {
    return completed == null ? 0 : completed.getOrDefault(step.id(), 0);
  }

  synchronized void completed(Step step) {
    if (completed == null) {
      completed = new HashMap<>(4);
    }
    completed.merge(step.id(), 1, Integer::sum);
  }

  StepLocation location() {
    return new StepLocation(path(Step::id), message().plan.secrets().mask(step.label() + parts()));
  }

  /** Names the call that the exchange is about to make. */
  CallId nextCall(Exchange exchange) {
    String ledgerPath = CodeSends.nextLedgerPath(exchange, this);
    return new CallId(path(Step::id), ledgerPath, signature(), () -> partMarks(exchange), lookedUp);
  }

  String ledgerPath() {
    return path(Step::ledgerId);
  }

  private String signature() {
    String own = step.signature();
    return outer == null || outer.outer == null ? own : outer.signature() + "/" + own;
  }

  private String path(Function<Step, String> id) {
    String own = id.apply(step);
    own = times == 0 ? own : own + "." + times;
    own = index < 0 ? own : own + ":" + index;
    return outer == null || outer.outer == null ? own : outer.path(id) + "/" + own;
  }

  private String parts() {
    String own = index < 0 ? "" : (kind == Step.Kind.LOOP ? ", round " : ", part ") + (index + 1);
    return outer == null ? own : outer.parts() + own;
  }

  /** The marks of the split parts and recipients that it is in, outermost first. */
  private synchronized String partMarks(Exchange exchange) {
    if (partMark == null) {
      partMark = PartMarks.markOf(part, exchange);
    }
    return outer == null ? partMark : outer.partMarks(exchange) + partMark;
  }

  /** Whether a later step, or the requester, may read the body that this call leaves. */
  public boolean isReplyRead() {
    if (step.bodyAfter() != BodyUse.LEFT || outer == null) {
      return step.bodyAfter() != BodyUse.DROPPED;
    } else if (outer.outer != null) {
      return outer.isReplyRead();
    }
    // With no step around it, a sub-route has been called by a bean.
    return !step.within().isEmpty()
        || message().plan.settings().isAwaited(message().origin.message().replyTo() != null);
  }

  /** The step in words, which are its id if its author gave it one. */
  String label() {
    return step.label();
  }

  boolean isInVerification() {
    return Step.isInVerification(step.id()) || (outer != null && outer.isInVerification());
  }

  /** A verify route counts too: a fallback's answer would not be the partner's. */
  boolean isInFallback() {
    return step.id().equals(Step.FALLBACK.id())
        || Step.isInVerification(step.id())
        || (outer != null && outer.isInFallback());
  }

  @Override
  public SafeCopyProperty safeCopy() {
    return this;
  }
}

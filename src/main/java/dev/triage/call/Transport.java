package dev.triage.call;

import dev.triage.camel.CodeSends;
import dev.triage.camel.Effect;
import dev.triage.camel.StepPath;
import dev.triage.delivery.Workers;
import dev.triage.gate.Probe;
import dev.triage.partner.Partner;
import dev.triage.policy.Failure;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One attempt at one endpoint: the part of a call that depends on its transport. */
public abstract class Transport {
  /**
   * What came of sending.
   *
   * @param failure null for a success that no rule could see otherwise
   * @param arrived false if the partner cannot have seen the request
   */
  public record Outcome(@Nullable Failure failure, boolean arrived) {}

  public final Exchange exchange;
  public final StepPath trail;

  /** Names the call in the ledger's rows. */
  final String ledgerPath;

  public Transport(Exchange exchange, StepPath trail) {
    this.exchange = exchange;
    this.trail = trail;
    this.ledgerPath = CodeSends.nextLedgerPath(exchange, trail);
  }

  /** The URL or endpoint URI. */
  public abstract String destination();

  /** Empty if the endpoint is not HTTP. */
  public abstract String method();

  /** What the call does at this partner. */
  public abstract Effect effect(Partner partner);

  /** The idempotency key that the route has set, which does not go by the step. */
  @Nullable Object keyOfRoute() {
    String name = "Idempotency-Key";
    return trail.journey.cargo().headers.ofRoute(name, exchange.getMessage().getHeader(name));
  }

  /** Whether only its idempotency key keeps a repeat of it harmless. */
  public abstract boolean needsKey();

  /** Makes the request from the exchange. */
  public abstract void compose(Partner partner, String key) throws IOException;

  /** Tells one composed request from another that shares its key. */
  public abstract String fingerprint();

  /** The composed request for a person to read, with no more than so much of its body. */
  public abstract String describe(int limit);

  /** Gets the credential, which may take a call of its own. Null if that went well. */
  public abstract @Nullable Outcome authorise(Partner partner);

  /** A harmless way to ask whether the partner is back. Null if the transport has none. */
  public @Nullable Probe probe(Partner partner, Workers workers) {
    return null;
  }

  /** Sends, once. */
  public abstract void send(Partner partner, boolean safe, Consumer<Outcome> then);

  /** Whether a refused credential has been replaced, so that another try is worth it. */
  public abstract boolean renewCredential(Partner partner);

  /** Whether the route has asked to be given this failure's reply instead of an exception. */
  public abstract boolean routeWantsReply();

  /** Whether the route has also said that this reply means the partner has acted. */
  public boolean routeTakesItForSuccess() {
    return false;
  }

  /** Leaves the reply on the exchange, and returns it. */
  public abstract RecordedResponse accept();

  /** The exception that plain Camel would have left. */
  public abstract Exception exception();
}

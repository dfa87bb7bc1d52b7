package dev.triage.feed;

import dev.triage.partner.Partner;
import dev.triage.partner.Probe;
import dev.triage.policy.Failure;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One attempt at one endpoint: the part of a call that depends on its transport. */
abstract class Leg {
  /**
   * What came of sending.
   *
   * @param failure null for a success that no rule could see otherwise
   * @param arrived false if the partner cannot have seen the request
   */
  record Outcome(@Nullable Failure failure, boolean arrived) {}

  final Exchange exchange;
  final Trail trail;

  /** Names the call in the ledger's rows. */
  final String ledgerPath;

  Leg(Exchange exchange, Trail trail) {
    this.exchange = exchange;
    this.trail = trail;
    this.ledgerPath = CodeSends.nextLedgerPath(exchange, trail);
  }

  /** The URL or endpoint URI. */
  abstract String destination();

  /** Empty if the endpoint is not HTTP. */
  abstract String method();

  /** What the call does at this partner. */
  abstract Effect effect(Partner partner);

  /** The idempotency key that the route has set, which does not go by the step. */
  @Nullable Object keyOfRoute() {
    String name = "Idempotency-Key";
    return trail.journey.cargo().headers.ofRoute(name, exchange.getMessage().getHeader(name));
  }

  /** Whether only its idempotency key keeps a repeat of it harmless. */
  abstract boolean needsKey();

  /** Makes the request from the exchange. */
  abstract void compose(Partner partner, String key) throws IOException;

  /** Tells one composed request from another that shares its key. */
  abstract String fingerprint();

  /** The composed request for a person to read, with no more than so much of its body. */
  abstract String describe(int limit);

  /** Gets the credential, which may take a call of its own. Null if that went well. */
  abstract @Nullable Outcome authorise(Partner partner);

  /** A harmless way to ask whether the partner is back. Null if the transport has none. */
  @Nullable Probe probe(Partner partner, Workers workers) {
    return null;
  }

  /** Sends, once. */
  abstract void send(Partner partner, boolean safe, Consumer<Outcome> then);

  /** Whether a refused credential has been replaced, so that another try is worth it. */
  abstract boolean renewCredential(Partner partner);

  /** Whether the route has asked to be given this failure's reply instead of an exception. */
  abstract boolean routeWantsReply();

  /** Whether the route has also said that this reply means the partner has acted. */
  boolean routeTakesItForSuccess() {
    return false;
  }

  /** Leaves the reply on the exchange, and returns it. */
  abstract Answer accept();

  /** The exception that plain Camel would have left. */
  abstract Exception exception();
}

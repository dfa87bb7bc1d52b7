package dev.triage.camel;

import static dev.triage.model.UnprocessableMessageException.unreadable;

import dev.triage.call.RecordedResponse;
import dev.triage.call.Transport;
import dev.triage.call.VerifyAnswer;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Tenant;
import dev.triage.gate.GateId;
import dev.triage.model.CallId;
import dev.triage.model.Step;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.partner.Partner;
import dev.triage.util.Text;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Message;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.jspecify.annotations.Nullable;

/** What the transports of an exchange have in common. */
public abstract class CamelTransport implements Transport {
  static final String KEY_HEADER = "Idempotency-Key";

  protected final Exchange exchange;
  protected final StepPath path;
  protected final MessageContext context;
  protected final Partner partner;
  private final String destination;
  private final CallId id;

  protected CamelTransport(Exchange exchange, StepPath path, String destination) {
    this.exchange = exchange;
    this.path = path;
    this.context = path.message();
    this.destination = destination;
    Partner listed = context.feed.partners().at(destination);
    this.partner = listed.config().hasTenants() ? tenantOf(listed) : listed;
    this.id = path.nextCall(exchange);
  }

  private Partner tenantOf(Partner listed) {
    Expression expression = context.feed.tenants().get(listed.name());
    String value =
        expression == null
            ? null
            : MessageReader.valueOf("The `tenant` of " + listed.name(), expression, exchange);
    Tenant tenant = listed.config().tenantAt(destination, value);
    if (!tenant.isValid()) {
      throw unreadable(
          "`%s` cannot be a tenant of %s. A host must be an ASCII name or an address, and a `tenant` has %s."
              .formatted(
                  Text.shorten(context.mask(tenant.toString()), 140),
                  listed.name(),
                  Tenant.VALUE_RULE));
    }
    return context.feed.partners().tenantOf(listed, tenant, destination);
  }

  protected void beforeSend() {
    context.feed.partners().access().beforeCall(limit -> context.mask(describe(limit)));
  }

  @Override
  public GateId gate() {
    return partner.gate();
  }

  @Override
  public CallId id() {
    return id;
  }

  @Override
  public StepLocation location() {
    return path.location();
  }

  @Override
  public PartnerConfig partner() {
    return partner.config();
  }

  @Override
  public String destination() {
    return destination;
  }

  @Override
  public @Nullable Object keyOfRoute() {
    return context.headers.ofRoute(KEY_HEADER, exchange.getMessage().getHeader(KEY_HEADER));
  }

  @Override
  public boolean isInFallback() {
    return path.isInFallback();
  }

  @Override
  public void apply(RecordedResponse response) {
    Message message = exchange.getMessage();
    for (Map.Entry<String, Object> header : response.headers().entrySet()) {
      String name = header.getKey();
      if (name.equalsIgnoreCase(VerifyAnswer.HEADER) && !repliesByRoutesChoice()) {
        continue;
      }
      context.headers.setByReply(name, header.getValue(), message.getHeader(name));
      message.setHeader(name, header.getValue());
    }
    if (!response.keepsBody()) {
      message.setBody(response.body());
    }
  }

  /** Whether the route names a reply's headers, as with SQL's outputHeader, and not the partner. */
  protected boolean repliesByRoutesChoice() {
    return false;
  }

  @Override
  public void verify(Step around, String idempotencyKey, Consumer<VerifyAnswer> then) {
    AsyncProcessor route = Objects.requireNonNull(context.feed.verifiers().get(partner.name()));
    Object key = Objects.requireNonNullElse(keyOfRoute(), idempotencyKey);
    VerifyRoute.run(route, exchange, path, around, key, then);
  }

  @Override
  public Exception exceptionFor(StepFailure failure) {
    StepFailure.Evidence was = failure.evidence();
    return was.status() == 0
        ? new CamelExchangeException(failure.why(), exchange)
        : new HttpOperationFailedException(
            was.destination(), was.status(), "", null, Map.of(), was.reply());
  }
}

package dev.triage.camel;

import dev.triage.call.CallServices;
import dev.triage.call.RunAdapter;
import dev.triage.call.RunContext;
import dev.triage.call.SideCall;
import dev.triage.call.Transport;
import dev.triage.config.PartnerConfig;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.Gate;
import dev.triage.partner.CredentialWatch;
import dev.triage.partner.Partner;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown;
import java.util.Objects;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;

/** Joins an exchange to the run of its message, so that its steps are retried and recorded. */
public record CamelRun(MessageContext message, CredentialWatch credentials) implements RunAdapter {
  public static RunContext start(
      CallServices services,
      CredentialWatch credentials,
      RouteRun run,
      MessageContext message,
      Exchange exchange) {
    RunContext context = new RunContext(services, run, new CamelRun(message, credentials));
    StepPath.Caller sideCalls = (call, of, callback) -> sideCall(context, call, of, callback);
    StepPath.start(new StepPath.Scope(message, context, run.activity, sideCalls), exchange);
    return context;
  }

  private static void sideCall(
      RunContext context, Transport call, Exchange exchange, AsyncCallback callback) {
    // Camel runs an onCompletion synchronously, so its worker waits with it.
    boolean holdsWorker = exchange.getProperty(ExchangePropertyKey.ON_COMPLETION) != null;
    SideCall.start(
        context,
        call,
        holdsWorker,
        succeeded -> {
          if (!succeeded) {
            exchange.setRouteStop(true);
          }
          callback.done(false);
        });
  }

  @Override
  public String mask(String text) {
    return message.mask(text);
  }

  @Override
  public Thrown describe(Throwable thrown) {
    return Exceptions.describe(thrown);
  }

  @Override
  public void credentialRefused(PartnerConfig config, Gate.Permit permit, String why, int status) {
    Partner partner = Objects.requireNonNull(message.feed.partners().named(config.name()));
    credentials.refused(partner, permit, why, status);
  }
}

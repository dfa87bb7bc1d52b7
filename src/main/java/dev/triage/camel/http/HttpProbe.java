package dev.triage.camel.http;

import dev.triage.gate.Probe;
import dev.triage.partner.HttpReply;
import dev.triage.partner.Partner;
import dev.triage.partner.PartnerHttpClient;
import dev.triage.partner.PublicOnlyResolver;
import dev.triage.partner.errors.PrivateAddressException;
import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.hc.client5.http.classic.methods.HttpHead;
import org.apache.hc.client5.http.config.RequestConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A HEAD of the partner's probe address. It asks only whether a server is there, so rules do not
 * see its reply, and a refusal passes.
 *
 * @param config that of the call which waits, for its proxy
 * @param publicOnly that of the call which waits
 */
public record HttpProbe(
    Partner partner,
    RequestConfig config,
    @Nullable PublicOnlyResolver publicOnly,
    Scheduler clock,
    Executor threads)
    implements Probe {
  private static final Logger LOG = LoggerFactory.getLogger(HttpProbe.class);

  /** A probe that hung for the partner's whole timeout would hide its return for as long. */
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final Result FAILED = new Result(false, null);

  @Override
  public void send(Consumer<Result> then) {
    threads.execute(
        () -> {
          Result result = FAILED;
          try {
            result = head();
          } catch (PrivateAddressException e) {
            // The message is refused in the same way, and need not wait for a probe that never
            // passes.
            result = new Result(true, null);
          } catch (IOException | RuntimeException e) {
            LOG.debug("A probe of {} failed with {}.", partner.name(), e.getClass().getName());
          } finally {
            then.accept(result);
          }
        });
  }

  private Result head() throws IOException {
    Map<String, String> credential;
    try {
      // Without it, a gateway would answer 401 for a server that is still down.
      credential = partner.credentials().headers();
    } catch (IOException e) {
      // A message meets the same failure before it is sent, and may then pause the partner.
      return new Result(true, null);
    }
    HttpHead request = new HttpHead(URI.create(HttpTarget.tidy(partner.probeUrl())));
    credential.forEach(request::setHeader);
    // Some servers wrongly give a HEAD a body, which the connection's next call would read.
    request.setHeader("Connection", "close");
    request.setConfig(RequestConfig.copy(config).setRedirectsEnabled(false).build());
    clock.afterNanos(TIMEOUT.toNanos(), request::cancel);
    HttpReply reply =
        partner
            .http()
            .send(
                request,
                new PartnerHttpClient.RequestContext(publicOnly),
                true,
                HttpReply.Wanted.NONE);
    Failure answer = new Failure("HEAD", "", reply.forPolicy(), null);
    return new Result(
        reply.status() < 500 || reply.status() == 501,
        Classifier.classify(List.of(), answer, false, clock.now()).namedWait());
  }
}

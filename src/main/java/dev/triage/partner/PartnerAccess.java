package dev.triage.partner;

import dev.triage.config.PartnerConfig;
import dev.triage.config.Secret;
import java.io.IOException;
import java.util.function.IntFunction;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;

/** The way to partners and their secrets. A sandbox has its own, which needs neither. */
public interface PartnerAccess {
  PartnerAccess REAL = new PartnerAccess() {};

  /** If not, its certificates are not read and its token endpoint is not asked. */
  default boolean isReal(PartnerConfig partner) {
    return true;
  }

  default String read(PartnerConfig partner, Secret secret) {
    return secret.read();
  }

  /**
   * This thread is about to send a call of any protocol.
   *
   * @param masked describes it, with no more than so much of its body
   */
  default void beforeCall(IntFunction<String> masked) {}

  /** Takes a finished request, for which no connection has been made yet. */
  default ClassicHttpResponse send(
      ClassicHttpRequest request, ExecChain.Scope scope, ExecChain network)
      throws IOException, HttpException {
    return network.proceed(request, scope);
  }
}

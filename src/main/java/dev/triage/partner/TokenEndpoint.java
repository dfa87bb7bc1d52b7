package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.triage.config.Auth;
import dev.triage.config.Secrets;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Durations;
import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.entity.UrlEncodedFormEntity;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.ssl.ClientTlsStrategyBuilder;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.message.BasicNameValuePair;
import org.jspecify.annotations.Nullable;

/** Asks for a token with client credentials (RFC 6749, section 4.4): one request, no retry. */
final class TokenEndpoint {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Also how long a token is kept when the endpoint names no lifetime. A 401 renews it sooner. */
  private static final Duration LONGEST_LIFE = Duration.ofDays(1);

  private final Auth.OAuth2 config;
  private final String clientSecret;
  private final Duration timeout;
  private final Secrets secrets;

  TokenEndpoint(Auth.OAuth2 config, String clientSecret, Duration timeout, Secrets secrets) {
    this.config = config;
    this.clientSecret = clientSecret;
    this.timeout = timeout;
    this.secrets = secrets;
  }

  Tokens.Grant fetch(@Nullable SSLContext tls) throws TokenException {
    Reply reply = post(tls);
    if (!reply.successful()) {
      Failure failure = new Failure("POST", "", reply, null);
      Bucket bucket = Classifier.classify(List.of(), failure, false, Instant.now()).bucket();
      String words = secrets.mask(reply.body()).strip();
      throw failure(
          bucket != Bucket.TRANSIENT,
          "answered " + reply.status() + " " + words.substring(0, Math.min(words.length(), 500)),
          null);
    }
    JsonNode grant = parse(reply.body());
    String token = grant.path("access_token").asText("");
    if (!token.matches("[!-~]+")) {
      // The body is not quoted: it may hold a token under another name.
      throw failure(true, "answered " + reply.status() + " without a usable access_token", null);
    }
    secrets.addToken(token);
    long seconds = grant.path("expires_in").asLong();
    boolean named = seconds > 0 && seconds < LONGEST_LIFE.toSeconds();
    return new Tokens.Grant(token, named ? Duration.ofSeconds(seconds) : LONGEST_LIFE);
  }

  private Reply post(@Nullable SSLContext tls) throws TokenException {
    HttpPost request = request();
    try (Deadlines deadlines = new Deadlines();
        CloseableHttpClient client = client(tls)) {
      deadlines.watch(request, timeout);
      ClassicHttpResponse response = client.executeOpen(null, request, null);
      Reply reply = HttpReply.read(response, HttpReply.TEXT_LIMIT).forPolicy();
      // Closing the response would read an endless one to its end.
      request.cancel();
      return reply;
    } catch (IOException | IllegalStateException e) {
      throw request.isCancelled()
          ? failure(false, "gave no answer within " + Durations.text(timeout), null)
          : failure(false, "could not be reached", e);
    }
  }

  private HttpPost request() {
    HttpPost request = new HttpPost(config.tokenUrl());
    request.setHeader("Accept", "application/json");
    List<NameValuePair> form = new ArrayList<>();
    form.add(new BasicNameValuePair("grant_type", "client_credentials"));
    if (config.scope() != null) {
      form.add(new BasicNameValuePair("scope", config.scope()));
    }
    if (config.audience() != null) {
      form.add(new BasicNameValuePair("audience", config.audience()));
    }
    if (config.inBody()) {
      form.add(new BasicNameValuePair("client_id", config.clientId()));
      form.add(new BasicNameValuePair("client_secret", clientSecret));
    } else {
      // Section 2.3.1 has both form-encoded before they are joined.
      request.setHeader(
          "Authorization",
          Credentials.basic(
              URLEncoder.encode(config.clientId(), UTF_8),
              URLEncoder.encode(clientSecret, UTF_8),
              secrets));
    }
    request.setEntity(new UrlEncodedFormEntity(form, UTF_8));
    return request;
  }

  private static CloseableHttpClient client(@Nullable SSLContext tls) {
    ClientTlsStrategyBuilder strategy =
        ClientTlsStrategyBuilder.create()
            .useSystemProperties()
            .setSslContext(tls)
            .setHostVerificationPolicy(HostnameVerificationPolicy.BOTH);
    return HttpClients.custom()
        .useSystemProperties()
        .setConnectionManager(
            PatientSocket.connections().setTlsSocketStrategy(strategy.buildClassic()).build())
        .disableAutomaticRetries()
        .disableRedirectHandling()
        .disableCookieManagement()
        .build();
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JacksonException notJson) {
      return MissingNode.getInstance();
    }
  }

  private TokenException failure(boolean refused, String what, @Nullable Throwable cause) {
    return new TokenException(
        refused, "The token endpoint at " + config.tokenUrl().getAuthority() + " " + what, cause);
  }
}

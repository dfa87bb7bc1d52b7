package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.triage.config.Auth;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.partner.errors.TokenException;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Durations;
import dev.triage.policy.Failure;
import dev.triage.policy.NamedWait;
import dev.triage.policy.Reply;
import dev.triage.policy.Verdict;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.entity.UrlEncodedFormEntity;
import org.apache.hc.client5.http.impl.auth.SystemDefaultCredentialsProvider;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.message.BasicNameValuePair;
import org.jspecify.annotations.Nullable;

/** Asks for a token with client credentials (RFC 6749, section 4.4): one request, no retry. */
final class TokenEndpoint {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Also how long a token is kept when the endpoint names no lifetime. A 401 renews it sooner. */
  private static final Duration LONGEST_LIFETIME = Duration.ofDays(1);

  /**
   * Errors that may pass though their status is a refusal. The first two are from RFC 6749.
   * Salesforce sends the third with "retry your request", also for faults that never pass.
   */
  private static final Set<String> PASSING_ERRORS =
      Set.of("server_error", "temporarily_unavailable", "unknown_error");

  /** The waits after such errors in a row. The next one counts as a refusal. */
  private static final List<Duration> PASSING_WAITS =
      List.of(Duration.ofSeconds(1), Duration.ofSeconds(2), Duration.ofSeconds(4));

  private final AtomicInteger passingErrors = new AtomicInteger();
  private final Auth.OAuth2 config;
  private final String clientSecret;
  private final PartnerConfig partner;
  private final Secrets secrets;
  private final Clock clock;

  TokenEndpoint(
      Auth.OAuth2 config,
      String clientSecret,
      PartnerConfig partner,
      Secrets secrets,
      Clock clock) {
    this.config = config;
    this.clientSecret = clientSecret;
    this.partner = partner;
    this.secrets = secrets;
    this.clock = clock;
  }

  Tokens.Grant fetch(@Nullable SSLContext tls) throws TokenException {
    Reply reply = post(tls);
    if (!reply.successful()) {
      throw failure(reply);
    }
    passingErrors.set(0);
    JsonNode grant = parse(reply.body());
    String token = grant.path("access_token").asText("");
    if (!token.matches("[!-~]+")) {
      // The body is not quoted: it may hold a token under another name.
      throw failure(true, "answered " + reply.status() + " without a usable access_token", null);
    }
    secrets.addToken(Text.name(16, partner.name(), config.clientId(), clientSecret), token);
    long seconds = grant.path("expires_in").asLong();
    boolean named = seconds > 0 && seconds < LONGEST_LIFETIME.toSeconds();
    return new Tokens.Grant(token, named ? Duration.ofSeconds(seconds) : LONGEST_LIFETIME);
  }

  private Reply post(@Nullable SSLContext tls) throws TokenException {
    var context = new PartnerHttpClient.RequestContext();
    context.setCredentialsProvider(new SystemDefaultCredentialsProvider()); // For a proxy's login.
    try (CallTimeouts deadlines = new CallTimeouts(clock);
        PartnerHttpClient http =
            new PartnerHttpClient(
                partner,
                PartnerHttpClient.Limits.oneGate(partner),
                () -> tls,
                deadlines,
                PartnerAccess.REAL)) {
      return http.send(request(), context, true, HttpReply.Wanted.NONE).forPolicy();
    } catch (SocketTimeoutException e) {
      throw failure(false, "gave no answer within " + Durations.text(partner.timeout()), null);
    } catch (IOException | IllegalStateException e) {
      throw failure(false, "could not be reached", e);
    }
  }

  private HttpPost request() {
    HttpPost request = new HttpPost(config.tokenUrl());
    request.setConfig(RequestConfig.custom().setRedirectsEnabled(false).build());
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

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JacksonException notJson) {
      return MissingNode.getInstance();
    }
  }

  private TokenException failure(Reply reply) {
    String body = secrets.mask(reply.body()).strip();
    String what =
        "answered " + reply.status() + " " + body.substring(0, Math.min(body.length(), 500));
    Instant now = clock.now();
    Verdict verdict =
        Classifier.classify(List.of(), new Failure("POST", "", reply, null), false, now);
    if (verdict.bucket() == Bucket.TRANSIENT) {
      return new TokenException(sentence(what), verdict.namedWait());
    }
    if (PASSING_ERRORS.contains(parse(reply.body()).path("error").asText())) {
      int before = passingErrors.getAndIncrement();
      if (before < PASSING_WAITS.size()) {
        Duration named = NamedWait.of(reply, now);
        return new TokenException(
            sentence(what), named != null ? named : PASSING_WAITS.get(before));
      }
    }
    passingErrors.set(0);
    return failure(true, what, null);
  }

  private TokenException failure(boolean refused, String what, @Nullable Throwable cause) {
    return new TokenException(refused, sentence(what), cause);
  }

  private String sentence(String what) {
    return "The token endpoint at " + config.tokenUrl().getAuthority() + " " + what;
  }
}

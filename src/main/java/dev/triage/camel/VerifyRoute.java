package dev.triage.camel;

import dev.triage.call.MissingReply;
import dev.triage.call.VerifyAnswer;
import dev.triage.model.Step;
import dev.triage.util.Text;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;
import org.jspecify.annotations.Nullable;

/** Runs a partner's verify route on a copy of an exchange, so that only its answer comes back. */
final class VerifyRoute {
  private static final String STEP_PROPERTY = "triageStep";
  private static final String KEY_PROPERTY = "triageIdempotencyKey";

  private VerifyRoute() {}

  /** {@code path} is that of the call in doubt, and {@code key} the idempotency key that it has. */
  static void run(
      AsyncProcessor route,
      Exchange original,
      StepPath path,
      Step around,
      Object key,
      Consumer<VerifyAnswer> then) {
    Exchange copy = ExchangeHelper.createCorrelatedCopy(original, false);
    copy.setProperty(STEP_PROPERTY, path.label());
    copy.setProperty(KEY_PROPERTY, key.toString());
    MessageContext own = new MessageContext(path.message());
    path.with(own).putOn(copy);
    prepare(copy.getMessage(), own.headers);
    new StepMarker(around, null, new RetryProcessor(route, false))
        .process(
            copy,
            doneSync -> {
              VerifyAnswer answer = answerOf(copy);
              MessageHelper.resetStreamCache(original.getMessage());
              then.accept(answer);
            });
  }

  /** What the feed has set for its own call must not make that call of the route's. */
  private static void prepare(Message message, HeaderOrigins origins) {
    MessageHelper.resetStreamCache(message);
    message.removeHeader(VerifyAnswer.HEADER);
    message.removeHeaders("CamelHttp*");
    Object key = message.getHeader(CamelTransport.KEY_HEADER);
    if (origins.ofRoute(CamelTransport.KEY_HEADER, key) != null) {
      // Like a reply's header, it can be read and is not sent. Those are told by their identity.
      String readOnly = new String(String.valueOf(key).toCharArray());
      origins.setByReply(CamelTransport.KEY_HEADER, readOnly, null);
      message.setHeader(CamelTransport.KEY_HEADER, readOnly);
    }
  }

  private static VerifyAnswer answerOf(Exchange ended) {
    Message message = ended.getMessage();
    try {
      Object body = bodyOf(message);
      String header = message.getHeader(VerifyAnswer.HEADER, String.class);
      return new VerifyAnswer(header, body, textOf(body), ended.getException());
    } catch (RuntimeException e) {
      return new VerifyAnswer(null, null, "", Objects.requireNonNullElse(ended.getException(), e));
    }
  }

  /** A stream could be neither recorded nor read once the copy is done. */
  private static @Nullable Object bodyOf(Message message) {
    MessageHelper.resetStreamCache(message);
    Object body = message.getBody();
    return body instanceof InputStream || body instanceof StreamCache
        ? message.getBody(byte[].class)
        : body;
  }

  private static String textOf(@Nullable Object body) {
    if (body instanceof byte[] bytes) {
      return Text.preview(bytes, StandardCharsets.UTF_8, Text.EVIDENCE);
    }
    return body == null || body instanceof MissingReply
        ? ""
        : Text.shorten(body.toString(), Text.EVIDENCE);
  }
}

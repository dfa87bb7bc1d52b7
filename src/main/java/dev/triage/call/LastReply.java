package dev.triage.call;

import dev.triage.model.StepFailure;
import dev.triage.model.StepFailure.Evidence;
import dev.triage.util.Text;
import java.nio.charset.StandardCharsets;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a run last heard from a partner. A lookup that fails or finds nothing often shows only in a
 * later step, whose dead letter would otherwise not say why.
 */
final class LastReply {
  /** The evidence is costly to mask, and seldom needed. */
  private record Heard(String path, boolean failed, Supplier<Evidence> evidence) {}

  private static final int QUOTED = 500;

  private volatile @Nullable Heard last;

  /** The route goes on with this response, which may have an error's status. */
  void succeeded(
      String path,
      RecordedResponse response,
      BiFunction<Integer, String, Evidence> ofStatusAndBody) {
    Object body = response.body();
    if (!response.keepsBody() && !(body instanceof MissingReply)) {
      int status =
          response.headers().get("CamelHttpResponseCode") instanceof Integer code ? code : 0;
      last = new Heard(path, status >= 400, () -> ofStatusAndBody.apply(status, textOf(body)));
    }
  }

  /** Nothing more is tried at this step, though the route may catch the failure. */
  void failed(StepFailure failure) {
    if (!failure.evidence().partner().isEmpty()) {
      last = new Heard(failure.location().path(), true, failure::evidence);
    }
  }

  /** A step that calls nobody gets the request and the reply. A call has its own, so it quotes. */
  StepFailure addTo(StepFailure failure) {
    Heard heard = last;
    Evidence own = failure.evidence();
    boolean isCall = !own.partner().isEmpty();
    if (heard == null
        || (isCall && !heard.failed())
        || !leadsTo(heard.path(), failure.location().path())) {
      return failure;
    }
    Evidence call = heard.evidence().get();
    String what =
        call.status() > 0 ? "answered " + call.status() : heard.failed() ? "failed" : "answered";
    String reply = call.reply().isEmpty() && call.status() == 0 ? call.error() : call.reply();
    String why = failure.why() + " Before that, " + call.partner() + " " + what;
    if (isCall) {
      String quoted = reply.isBlank() ? "." : ": " + Text.shorten(Text.oneLine(reply), QUOTED);
      return failure.because(failure.reason(), why + quoted);
    }
    return failure
        .because(failure.reason(), why + ". The request and the reply are those of that call.")
        .with(new Evidence("", "", own.error(), 0, call.request(), reply, null));
  }

  /** False for the step itself, and for a call in another part of a split or round of a loop. */
  private static boolean leadsTo(String call, String step) {
    int index = call.lastIndexOf(':');
    int end = index < 0 ? -1 : (call + "/").indexOf('/', index);
    return !call.equals(step) && (step + "/").startsWith((call + "/").substring(0, end + 1));
  }

  private static String textOf(@Nullable Object body) {
    int limit = 2 * Text.EVIDENCE;
    return body instanceof byte[] bytes
        ? Text.preview(bytes, StandardCharsets.UTF_8, limit)
        : Text.shorten(body == null ? "" : body.toString(), limit);
  }
}

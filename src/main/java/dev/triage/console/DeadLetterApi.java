package dev.triage.console;

import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Selection;
import dev.triage.util.Clock;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The paths under /api/dlq, which docs/api.md describes. */
final class DeadLetterApi {
  private static final String LINES = "application/x-ndjson";

  private final DeadLetterAdmin letters;
  private final Clock clock;

  DeadLetterApi(DeadLetterAdmin letters, Clock clock) {
    this.clock = clock;
    this.letters = letters;
  }

  void addTo(Router router) {
    router.get("/api/dlq/groups", request -> letters.catalogue().groups(selected(request)));
    router.get(
        "/api/dlq/letters",
        request ->
            letters
                .catalogue()
                .page(
                    selected(request),
                    request.number("offset", 0, Integer.MAX_VALUE),
                    request.number("size", 50, 1000)));
    router.get(
        "/api/dlq/letters/{id}",
        request ->
            letters.reader().show(request.param("id"), "true".equals(request.query("whole"))));
    router.get(
        "/api/dlq/list",
        request ->
            lines(out -> letters.catalogue().each(selected(request), one -> line(out, one))));
    router.get(
        "/api/dlq/export",
        request -> lines(out -> letters.reader().export(selected(request), one -> line(out, one))));
    router.post("/api/dlq/plan", this::plan);
    router.post("/api/dlq/replay", this::replay);
    router.post(
        "/api/dlq/discard",
        request ->
            letters
                .recovery()
                .discard(
                    request.body(DeadLetterRequest.class).selection(clock.now()), request.actor())
                .progress());
    router.post("/api/dlq/sync", request -> letters.recovery().sync(request.actor()).progress());
    router.get(
        "/api/dlq/jobs", request -> letters.jobs().all().stream().map(Job::progress).toList());
    router.get(
        "/api/dlq/jobs/{id}",
        request ->
            letters.jobs().get(request.param("id")).await(request.number("wait", 0, 60_000)));
    router.post("/api/dlq/jobs/{id}/cancel", this::cancel);
  }

  private Selection selected(Request request) {
    return DeadLetterRequest.selectionIn(request, clock.now());
  }

  private Object plan(Request request) throws IOException {
    DeadLetterRequest order = request.body(DeadLetterRequest.class);
    order.settle();
    return letters.recovery().plan(order.selection(clock.now()), order.options());
  }

  private Object replay(Request request) throws IOException {
    DeadLetterRequest order = request.body(DeadLetterRequest.class);
    return letters
        .recovery()
        .replay(order.selection(clock.now()), order.options(), order.settle(), request.actor())
        .progress();
  }

  private Object cancel(Request request) throws InterruptedException {
    Job job = letters.jobs().get(request.param("id"));
    job.cancel();
    return job.await(5_000);
  }

  private static Response lines(Response.Body body) {
    return Response.stream(
        LINES,
        out -> {
          OutputStream buffered = new BufferedOutputStream(out, 1 << 16);
          body.writeTo(buffered);
          buffered.flush();
        });
  }

  private static void line(OutputStream out, Object value) throws IOException {
    out.write(Router.json().writeValueAsBytes(value));
    out.write('\n');
  }
}

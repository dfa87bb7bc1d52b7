package dev.triage.console;

import static dev.triage.console.access.Role.OPERATOR;
import static dev.triage.console.access.Role.VIEWER;

import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.deadletter.recovery.Job;
import dev.triage.ledger.Selection;
import dev.triage.util.Clock;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The paths under /api/dlq, which docs/api.md describes. */
record DeadLetterApi(DeadLetterAdmin admin, Clock clock) {
  void addTo(Router router) {
    router.add(
        "GET /api/dlq/groups", VIEWER, request -> admin.catalogue().groups(selected(request)));
    router.add("GET /api/dlq/letters", VIEWER, this::page);
    router.add("GET /api/dlq/letters/{id}", VIEWER, this::show);
    router.add(
        "GET /api/dlq/list",
        VIEWER,
        request ->
            lines(
                out ->
                    admin
                        .catalogue()
                        .each(selected(request), one -> line(out, request.shown(one)))));
    router.add(
        "GET /api/dlq/export",
        OPERATOR,
        request -> lines(out -> admin.reader().export(selected(request), one -> line(out, one))));
    router.add("POST /api/dlq/plan", OPERATOR, this::plan);
    router.add("POST /api/dlq/replay", OPERATOR, request -> replay(request).progress());
    router.add("POST /api/dlq/discard", OPERATOR, request -> discard(request).progress());
    router.add(
        "POST /api/dlq/sync",
        OPERATOR,
        request -> admin.recovery().sync(request.actor()).progress());
    router.add(
        "GET /api/dlq/jobs",
        VIEWER,
        request -> admin.jobs().all().stream().map(Job::progress).toList());
    router.add(
        "GET /api/dlq/jobs/{id}",
        VIEWER,
        request -> admin.jobs().get(request.param("id")).await(request.number("wait", 0, 60_000)));
    router.add("POST /api/dlq/jobs/{id}/cancel", OPERATOR, this::cancel);
  }

  private Selection selected(Request request) {
    if (request.query("search") != null) {
      request.require(OPERATOR, "A search of bodies and replies");
    }
    if (request.query("group") != null) {
      request.require(OPERATOR, "A group's id is a hash of a reply, so to select by it");
    }
    return DeadLetterRequest.selectionIn(request, clock.now());
  }

  /** To fetch the whole body is to scan its queue, which a viewer has no reason to cause. */
  private Object show(Request request) {
    boolean whole = "true".equals(request.query("whole")) && request.has(OPERATOR);
    return admin.reader().show(request.param("id"), whole);
  }

  private Object page(Request request) {
    int offset = request.number("offset", 0, Integer.MAX_VALUE);
    return admin.catalogue().page(selected(request), offset, request.number("size", 50, 1000));
  }

  private Object plan(Request request) throws IOException {
    DeadLetterRequest body = request.body(DeadLetterRequest.class);
    body.settle(); // A dry run refuses a wrong wait, as the replay would.
    return admin.recovery().plan(body.selection(clock.now()), body.options());
  }

  private Job replay(Request request) throws IOException {
    DeadLetterRequest body = request.body(DeadLetterRequest.class);
    Selection selection = body.selection(clock.now());
    return admin.recovery().replay(selection, body.options(), body.settle(), request.actor());
  }

  private Job discard(Request request) throws IOException {
    Selection selection = request.body(DeadLetterRequest.class).selection(clock.now());
    return admin.recovery().discard(selection, request.actor());
  }

  private Object cancel(Request request) throws InterruptedException {
    Job job = admin.jobs().get(request.param("id"));
    job.cancel();
    return job.await(5_000);
  }

  private static Response lines(Response.Body body) {
    return Response.stream(
        "application/x-ndjson",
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

package dev.triage.console;

import static dev.triage.console.access.Role.OPERATOR;
import static dev.triage.console.access.Role.VIEWER;

import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.deadletter.recovery.Job;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.util.Clock;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The paths under /api/dlq, which docs/api.md describes. */
record DeadLetterApi(DeadLetterAdmin admin, AuditTrail audit, Clock clock) {
  void addTo(Router router) {
    router.add("GET /api/dlq/groups", VIEWER, this::groups);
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
    router.add(
        "POST /api/dlq/discard-plan",
        OPERATOR,
        request -> admin.recovery().planDiscard(posted(request)));
    router.add("POST /api/dlq/replay", OPERATOR, request -> replay(request).progress());
    router.add(
        "POST /api/dlq/discard",
        OPERATOR,
        request -> admin.recovery().discard(posted(request), request.actor()).progress());
    router.add(
        "POST /api/dlq/sync",
        OPERATOR,
        request -> admin.recovery().sync(request.actor()).progress());
    router.add("GET /api/dlq/jobs", VIEWER, request -> admin.jobs().all());
    router.add(
        "GET /api/dlq/jobs/{id}",
        VIEWER,
        request -> admin.jobs().await(request.param("id"), request.number("wait", 0, 60_000)));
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

  private Object groups(Request request) {
    int offset = request.number("offset", 0, Integer.MAX_VALUE);
    return admin.catalogue().groups(selected(request), offset, request.number("size", 200, 1000));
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

  private Selection posted(Request request) throws IOException {
    return request.body(DeadLetterRequest.class).selection(clock.now());
  }

  private Object cancel(Request request) throws InterruptedException {
    Audit.Actor actor = request.actor();
    Job.Progress job = admin.jobs().await(request.param("id"), 0);
    if (job.state() != Job.State.RUNNING) {
      return job;
    }
    admin.jobs().cancel(job.id());
    job = admin.jobs().await(job.id(), 5_000);
    AuditTrail.Outcome outcome =
        switch (job.state()) {
          case CANCELLED -> AuditTrail.Outcome.DONE;
          case RUNNING -> AuditTrail.Outcome.UNKNOWN;
          default -> AuditTrail.Outcome.NOT_DONE;
        };
    String subject = job.subject().isEmpty() ? "" : " of " + job.subject();
    audit.add(actor, "cancel", "the " + job.action() + subject, outcome, "");
    return job;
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

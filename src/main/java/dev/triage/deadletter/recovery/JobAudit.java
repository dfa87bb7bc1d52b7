package dev.triage.deadletter.recovery;

import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.AuditTrail.Outcome;
import java.util.List;

/** Puts jobs on the audit trail under their own ids, and then what came of them. */
record JobAudit(AuditTrail trail) {
  private static final String EDIT = ".edit";

  /** {@code flags} follow the job's subject. */
  void begin(Job job, Actor actor, String flags, List<String> letters) {
    Job.Progress started = job.progress();
    trail.begin(job.id(), actor, started.action(), started.subject() + flags);
    trail.linkDeadLetters(job.id(), letters);
  }

  /** An edit takes effect when its replay is sent. */
  void beginEdit(Job replay, Actor actor, List<String> letters) {
    trail.begin(replay.id() + EDIT, actor, "edit", letters.get(0));
    trail.linkDeadLetters(replay.id() + EDIT, letters);
  }

  /** Does nothing for a job that is not on the trail. */
  void end(Job.Progress job) {
    boolean moved = job.counts().replayed + job.counts().discarded > 0;
    // After a kill, the counts may be older than the last move.
    Outcome unmoved = job.state() == Job.State.INTERRUPTED ? Outcome.UNKNOWN : Outcome.NOT_DONE;
    Outcome unfinished = moved ? Outcome.INCOMPLETE : unmoved;
    trail.end(job.id(), job.state() == Job.State.DONE ? Outcome.DONE : unfinished, job.message());
    trail.end(job.id() + EDIT, moved ? Outcome.DONE : unmoved, "");
  }
}

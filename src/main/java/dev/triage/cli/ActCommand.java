package dev.triage.cli;

import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that do one thing to one feed, partner or message, and go on the audit trail. */
abstract class ActCommand extends AuditedCommand {
  private static final String NAME =
      "A feed, a partner or PARTNER/TENANT. If a feed and a partner share the name, feed:NAME or partner:NAME picks one.";

  @Command(
      name = "pause",
      description = {
        "Stop a feed, or calls to a partner.",
        "Its messages wait on their queue and spend no attempts. The pause survives a restart."
      })
  static final class Pause extends ActCommand {
    @Parameters(paramLabel = "NAME", description = NAME)
    String name;

    @Override
    protected void run() {
      act("/api/pause", Json.object().put("name", name));
    }
  }

  @Command(
      name = "resume",
      description = "End a pause, whether an operator or a refused credential began it.")
  static final class Resume extends ActCommand {
    @Parameters(paramLabel = "NAME", description = NAME)
    String name;

    @Override
    protected void run() {
      act("/api/resume", Json.object().put("name", name));
    }
  }

  @Command(
      name = "skip",
      description =
          "Dead-letter a waiting message, or end a dead letter's hold, so that its key goes on.")
  static final class Skip extends ActCommand {
    @Parameters(paramLabel = "ID", description = "The message's id, as `status` lists it.")
    String id;

    @Override
    protected void run() {
      act("/api/skip", Json.object().put("id", id));
    }
  }

  @Command(
      name = "unsubscribe",
      description = "Remove the subscription that a topic's feed has left on the broker.")
  static final class Unsubscribe extends ActCommand {
    @Parameters(
        paramLabel = "QUEUE",
        description = "The subscription's queue, as the alert names it.")
    String queue;

    @Option(names = "--force", description = "Discard its undelivered messages too.")
    boolean force;

    @Override
    protected void run() {
      act("/api/unsubscribe", Json.object().put("queue", queue).put("force", force));
    }
  }
}

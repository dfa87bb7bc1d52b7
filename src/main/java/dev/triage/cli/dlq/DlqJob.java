package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Terminal;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.util.Locale;

/** Follows a job in the running instance to its end. Ctrl-C cancels it. */
final class DlqJob {
  private static final int WATCHED_MILLIS = 250;
  private static final int LOGGED_MILLIS = 5_000;
  private static final String CLEAR_LINE = "\r\033[K";

  private DlqJob() {}

  /** Returns the exit status: 0 if all that was asked for happened. */
  static int follow(Terminal terminal, Api api, JsonNode started, boolean json) {
    String path = "/api/dlq/jobs/" + started.path("id").asText();
    Thread cancel = new Thread(() -> cancel(terminal, api, path));
    Runtime.getRuntime().addShutdownHook(cancel);
    JsonNode job;
    try {
      job = await(terminal, api, path);
    } catch (CommandException e) {
      forget(cancel);
      throw CommandException.failed(
          e.getMessage()
              + " No dead letter is lost: `triage dlq list` shows what is left, and"
              + " `triage dlq jobs` shows whether the job is still running.");
    }
    if (!forget(cancel)) {
      return 1;
    }

    if (json) {
      terminal.json(job);
    } else {
      terminal.line(job.path("message").asText());
    }
    return job.path("state").asText().equals("done") ? 0 : 1;
  }

  private static JsonNode await(Terminal terminal, Api api, String path) {
    boolean watched = terminal.interactive();
    while (true) {
      JsonNode job = api.get(Api.query(path, "wait", watched ? WATCHED_MILLIS : LOGGED_MILLIS));
      terminal.err().print(watched ? CLEAR_LINE : "");
      if (!isRunning(job)) {
        terminal.err().flush();
        return job;
      }
      String line = Printable.line(progress(job));
      terminal.err().print(watched ? Text.shorten(line, 79) : line + "\n");
      terminal.err().flush();
    }
  }

  static boolean isRunning(JsonNode job) {
    return job.path("state").asText().equals("running");
  }

  static String progress(JsonNode job) {
    JsonNode counts = job.path("counts");
    long moved = counts.path("replayed").asLong() + counts.path("discarded").asLong();
    String message = job.path("message").asText();
    if (moved == 0) {
      return String.format(Locale.ROOT, "%s: %,d read", message, counts.path("read").asLong());
    }
    String share =
        String.format(Locale.ROOT, "%,d of %,d", moved, counts.path("selected").asLong());
    return job.path("action").asText().equals("discard")
        ? share + " discarded"
        : String.format(
            Locale.ROOT,
            "%s sent, %,d delivered, %,d dead-lettered again. %s",
            share,
            counts.path("delivered").asLong(),
            counts.path("failed").asLong()
                + counts.path("superseded").asLong()
                + counts.path("returned").asLong(),
            message);
  }

  private static void cancel(Terminal terminal, Api api, String path) {
    try {
      terminal.warn("\n" + api.post(path + "/cancel").path("message").asText());
    } catch (CommandException e) {
      terminal.warn("\nThe job may still be running. " + e.getMessage());
    }
  }

  /** False if it is too late, because the hook is running. */
  private static boolean forget(Thread hook) {
    try {
      return Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      return false;
    }
  }
}

package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.util.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Send dead letters through their feeds again, in original order, and report the result.",
    footer = {
      "",
      "It stops by itself if the first ten all fail again. Ctrl-C cancels it. The exit status is 0",
      "only if every chosen dead letter was delivered."
    })
final class DlqReplayCommand extends AuditedCommand {
  /** Enough for the instance to see that a body is over its limit. */
  private static final int MOST_READ = 5 << 20;

  private static final Pattern ID_WORD = Pattern.compile("[^\\h\\v,;\"'\\[\\]\\uFEFF]+");

  @Mixin DlqSelection selection;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      description = "The highest rate, such as 50/s or 600/min.")
  @Nullable String rate;

  @Option(names = "--dry-run", description = "Show what would happen, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--force",
      description =
          "Replay even if a newer message of the key was delivered, an earlier dead letter of the"
              + " key remains, or the first ten fail.")
  boolean force;

  @Option(
      names = "--confirm-unknown",
      description =
          "The partner did not act on the outcome-unknown dead letters: make their calls again.")
  boolean confirmUnknown;

  @Option(
      names = "--confirm-acted",
      description = "The partner did act on them: go on with the steps after their calls.")
  boolean confirmActed;

  @Option(
      names = "--reply",
      paramLabel = "FILE",
      description =
          "With --confirm-acted, the partner's reply for those steps. Without it, they get the body as it was before the call.")
  @Nullable Path reply;

  @Option(
      names = "--ids-from",
      paramLabel = "FILE",
      description =
          "The dead letters whose ids a file lists, with spaces, commas or lines between.")
  @Nullable Path idsFrom;

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "A new body for one dead letter. The ledger keeps the old body.")
  @Nullable Path body;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Stop waiting when nothing has been settled for this long. Default: 30s.")
  @Nullable String wait;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask. This does not confirm outcome-unknown dead letters.")
  boolean yes;

  @Override
  protected void run() throws IOException {
    ObjectNode order = order();
    DlqWords.warnIfPartlySearched(terminal, api(), selection);
    JsonNode plan = api().post("/api/dlq/plan", order, null);
    long selected = plan.path("selected").asLong();
    if (selection.limit != null && selected < selection.limit) {
      terminal.warn("The selection has only " + DlqWords.letters(selected) + ".");
    }
    if (reply != null && selected > 1) {
      terminal.warn(
          "All " + DlqWords.letters(selected) + " get the same reply, with any id that is in it.");
    }
    if (dryRun) {
      print(plan, "Would replay " + describe(plan) + " Nothing was changed.");
      return;
    }
    if (!yes) {
      order.put("asOf", plan.path("asOf").asText());
      long unknown = plan.path("unconfirmed").asLong();
      // Only an operator may answer this one, never `yes |`.
      if (unknown > 0
          && terminal.interactive()
          && terminal.confirm(
              "The partner may have acted on "
                  + DlqWords.letters(unknown)
                  + " already, so a replay could make it act twice."
                  + " Have you made sure that it did not?")) {
        plan = api().post("/api/dlq/plan", order.put("confirmUnknown", true), null);
      }
      if (plan.path("toSend").asLong() > 0
          && !terminal.confirm("About to replay " + describe(plan) + " Continue?")) {
        throw CommandException.failed("Nothing was replayed. --yes skips the question.");
      }
    }
    exitStatus = DlqJob.follow(terminal, api(), api().post("/api/dlq/replay", order, note), json);
  }

  private ObjectNode order() throws IOException {
    if (idsFrom != null) {
      selection.ids.addAll(idsIn(idsFrom));
    }
    ObjectNode order =
        selection
            .json()
            .put("rate", rate)
            .put("force", force)
            .put("confirmUnknown", confirmUnknown)
            .put("confirmActed", confirmActed)
            .put("reply", reply == null ? null : text(reply))
            .put("wait", wait);
    if (body != null) {
      order.put("bodyBase64", read(body));
    }
    return order;
  }

  /** Takes a spreadsheet's column or a JSON array too. A second column may say "not this one". */
  private static List<String> idsIn(Path file) throws IOException {
    List<String> ids = new ArrayList<>();
    List<String> lines = text(file).lines().toList();
    for (int line = 0; line < lines.size(); line++) {
      for (String word :
          ID_WORD.matcher(lines.get(line)).results().map(MatchResult::group).toList()) {
        if (word.matches("\\p{Alnum}{12}")) {
          ids.add(word);
        } else if (!ids.isEmpty() || !word.matches("(?i)ids?|triageId")) {
          throw CommandException.usage(
              "%s:%d: `%s` is not a dead letter's id, which has twelve letters and digits. List only the ids that `triage dlq list` shows."
                  .formatted(file, line + 1, Text.cut(word, 100)));
        }
      }
    }
    if (ids.isEmpty()) {
      // An empty list must not leave the other conditions to choose more.
      throw CommandException.usage(file + " lists no ids.");
    }
    return ids;
  }

  private static byte[] read(Path file) throws IOException {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw CommandException.usage("There is no file " + file + ".");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(MOST_READ);
    }
  }

  private static String text(Path file) throws IOException {
    String text = Text.utf8(read(file));
    if (text == null) {
      throw CommandException.usage(file + " is not text in UTF-8.");
    }
    return text;
  }

  private String describe(JsonNode plan) {
    String message = plan.path("message").asText();
    return DlqWords.letters(plan.path("toSend").asLong())
        + (body == null ? "" : " with a new body")
        + (confirmActed ? " without making the calls of unknown outcome" : "")
        + (rate == null ? "." : " at " + rate + (rate.matches("[0-9.]+") ? "/s." : "."))
        + (confirmActed && reply == null
            ? " Without --reply, the later steps get the body as it was before the call."
            : "")
        + (message.isEmpty() ? "" : " " + message);
  }
}

package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.Terminal;
import dev.triage.model.MessageKeys;
import java.util.Locale;

/** What the dlq commands all say in the same way. */
final class DlqWords {
  private DlqWords() {}

  static String letters(long count) {
    return String.format(Locale.ROOT, "%,d dead letter%s", count, count == 1 ? "" : "s");
  }

  /** The reason, with the status if there is one. */
  static String reason(JsonNode letter) {
    int status = letter.path("status").asInt();
    return letter.path("reason").asText() + (status == 0 ? "" : " " + status);
  }

  /**
   * Empty also for the key that all messages of a strict feed share, which tells a reader nothing.
   */
  static String key(JsonNode letter) {
    String key = letter.path("key").asText("");
    return key.equals(MessageKeys.WHOLE_QUEUE) ? "" : key;
  }

  /** Says that there are none, and returns the exit status. */
  static int none(Terminal terminal, DlqSelection selection, boolean json) {
    if (selection.isNarrowed()) {
      terminal.warn("No dead letter matches.");
      return 1;
    } else if (!json) {
      terminal.line("There are no dead letters.");
    }
    return 0;
  }

  static void warnIfPartlySearched(Terminal terminal, Api api, DlqSelection selection) {
    if (selection.search != null) {
      String path = Api.query(selection.query("/api/dlq/letters"), "size", 0);
      long count = api.get(path).path("partlySearched").asLong();
      if (count > 0) {
        terminal.warn(
            "The search may miss "
                + letters(count)
                + " with a long or binary body. `triage dlq export` prints whole bodies.");
      }
    }
  }

  static void warnIfSyncing(Terminal terminal, JsonNode answer) {
    if (answer.path("syncing").asBoolean()) {
      terminal.warn("Triage is still reading a dead-letter queue, so there may be more.");
    }
  }
}

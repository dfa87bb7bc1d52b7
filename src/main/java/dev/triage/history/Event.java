package dev.triage.history;

import dev.triage.messaging.Body;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that happened to a message. Its text is masked already. */
sealed interface Event {
  /**
   * The message, as one run knew it.
   *
   * @param replay how many replays came before the run
   */
  record Subject(String id, String feed, @Nullable String key, String correlationId, int replay) {
    /** What a search can name it by. */
    List<String> names() {
      return key == null ? List.of(id, correlationId) : List.of(id, correlationId, key);
    }
  }

  /**
   * An attempt that began at this time, and has ended.
   *
   * @param bucket empty if it succeeded
   */
  record Attempted(
      Subject subject,
      long at,
      long millis,
      String gate,
      String method,
      int status,
      String bucket,
      String error)
      implements Event {
    @Override
    public int textLength() {
      return error.length();
    }
  }

  record Settled(
      Subject subject, long at, Outcome outcome, String reason, String why, @Nullable Body body)
      implements Event {
    @Override
    public int textLength() {
      return why.length() + (body == null ? 0 : body.text().length());
    }
  }

  Subject subject();

  long at();

  /** Of the text that is its own, and may be long. */
  int textLength();

  /** About how many bytes of memory it takes. Its subject counts, though events may share it. */
  default int weight() {
    Subject subject = subject();
    int key = subject.key() == null ? 0 : subject.key().length();
    return 150 + 2 * (textLength() + key + subject.correlationId().length());
  }
}

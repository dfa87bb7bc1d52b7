package dev.triage.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** All that happened in one history, in order, with Triage's own log among it. */
final class Trace {
  private record Line(long nanos, String who, String text) {}

  private final EventLoop loop;
  private final List<Line> lines = new ArrayList<>();
  private final Map<String, String> names = new HashMap<>();
  private final StringBuilder log = new StringBuilder();

  /** Whose task is running; null outside Triage's tasks. */
  Instance running;

  Trace(EventLoop loop) {
    this.loop = loop;
  }

  void note(String who, String text) {
    lines.add(new Line(loop.nanos(), who, text));
  }

  /** The ledger and the log know a message by its triageId. The trace adds its name to that. */
  void name(String triageId, String name) {
    names.put(triageId, name);
  }

  /** The task in which a process was killed runs on to its end, and is not heard. */
  void logged(String text) {
    if (running != null && running.isAlive()) {
      note(running.name, text);
      log.append(text).append('\n');
    }
  }

  String log() {
    return log.toString();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Line line : lines) {
      text.append(
          String.format(
              Locale.ROOT, "%10.2f ms  %-8s %s%n", line.nanos / 1e6, line.who, line.text));
    }
    String named = text.toString();
    for (Map.Entry<String, String> name : names.entrySet()) {
      named = named.replace(name.getKey(), name.getKey() + "/" + name.getValue());
    }
    return named;
  }
}

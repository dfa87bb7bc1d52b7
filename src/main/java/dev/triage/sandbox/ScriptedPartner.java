package dev.triage.sandbox;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One partner of a sandbox: what it replies, and what it has been sent. */
public final class ScriptedPartner {
  private final String name;
  private final boolean real;
  private final History history;
  private volatile @Nullable Function<Request, Reply> script;

  ScriptedPartner(String name, boolean real, History history) {
    this.name = name;
    this.real = real;
    this.history = history;
  }

  /** Replaces its script. The replies are given in order, and the last one then repeats. */
  public ScriptedPartner replies(Reply... replies) {
    return replies(new Script(List.of(replies)));
  }

  /** Replaces its script. While the partner's circuit is open, the function also gets probes. */
  public ScriptedPartner replies(Function<Request, Reply> script) {
    if (real) {
      throw new IllegalStateException(name + " is one of the real partners, so it has no script.");
    }
    this.script = script;
    return this;
  }

  /** Every attempt so far, including those whose connection was refused. Probes are left out. */
  public List<Request> requests() {
    return history.of(Event.Call.class).stream()
        .map(Event.Call::request)
        .filter(request -> request.partner().equals(name))
        .toList();
  }

  /** Its only request. Throws AssertionError if it has had none, or several. */
  public Request request() {
    List<Request> all = requests();
    if (all.size() != 1) {
      throw new AssertionError(
          "Expected one request to %s, but it has had %d.".formatted(name, all.size()));
    }
    return all.get(0);
  }

  /** The wait that the engine chose after each failed call to it. */
  public List<Duration> waits() {
    return history.of(Event.Retry.class).stream()
        .filter(retry -> retry.partner().equals(name))
        .map(Event.Retry::delay)
        .toList();
  }

  @Nullable Function<Request, Reply> script() {
    return script;
  }

  void requireScriptUsed() {
    if (script instanceof Script list && !list.unused().isEmpty()) {
      throw new AssertionError(
          "%s was never asked for these replies of its script: %s. Move the clock further, or take them out."
              .formatted(name, list.unused()));
    }
  }
}

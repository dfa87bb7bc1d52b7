package dev.triage.call;

import org.jspecify.annotations.Nullable;

/** Hears once, on any thread, that a step or a call has ended. */
public interface Completion {
  /** The exception is null after a success. It is to be passed on as it is, or as a cause. */
  void done(@Nullable Exception thrown);
}

package dev.triage.util;

import java.time.Instant;

/** The time. Everything but the entry points is given a clock, so that tests can move it. */
public interface Clock {
  /** Milliseconds since 1970, for what is stored or shown. */
  long millis();

  /** Nanoseconds from some fixed moment, for durations. It never jumps. */
  long nanos();

  default Instant now() {
    return Instant.ofEpochMilli(millis());
  }

  /** The real clock. Only entry points and tests ask for it. */
  static Clock system() {
    return new Clock() {
      @Override
      public long millis() {
        return System.currentTimeMillis();
      }

      @Override
      public long nanos() {
        return System.nanoTime();
      }
    };
  }
}

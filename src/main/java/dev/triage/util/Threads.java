package dev.triage.util;

import java.util.concurrent.ThreadFactory;

/** Named threads that do not keep the process alive. */
public final class Threads {
  private Threads() {}

  public static ThreadFactory daemon(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}

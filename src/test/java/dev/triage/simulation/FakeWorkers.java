package dev.triage.simulation;

import dev.triage.delivery.Workers;

/** One process's clock, timer and threads, all on the event loop. */
final class FakeWorkers implements Workers {
  private final EventLoop loop;
  private final Instance instance;
  private long tasksDone;

  FakeWorkers(EventLoop loop, Instance instance) {
    this.loop = loop;
    this.instance = instance;
  }

  @Override
  public long millis() {
    return loop.millis();
  }

  @Override
  public long nanos() {
    return loop.nanos();
  }

  @Override
  public void afterNanos(long delay, Runnable task) {
    instance.after(delay, task);
  }

  @Override
  public Runnable afterMillis(long delay, Runnable task) {
    // As in the real pool, a cancellation can come after the timer has handed the task over.
    return instance.after(delay * EventLoop.MILLI, () -> execute(task))::cancel;
  }

  @Override
  public void execute(Runnable task) {
    instance.after(
        0,
        () -> {
          task.run();
          tasksDone++;
        });
  }

  @Override
  public void executeAdmitted(Runnable task) {
    execute(task);
  }

  @Override
  public void executeAside(Runnable task) {
    execute(task);
  }

  /** The event loop never runs out of threads. */
  @Override
  public void countCalls(int more) {}

  @Override
  public long tasksDone() {
    return tasksDone;
  }
}

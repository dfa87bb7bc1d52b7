package dev.triage.simulation;

import dev.triage.delivery.Workers;

/** One process's clock, timer and threads, all on the event loop. */
final class FakeWorkers implements Workers {
  private final EventLoop loop;
  private final Instance instance;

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
  public Runnable schedule(long delayMillis, Runnable task) {
    return instance.after(delayMillis * EventLoop.MILLI, task)::cancel;
  }

  @Override
  public void executeNow(Runnable task) {
    instance.after(0, task);
  }
}

package dev.triage.sandbox;

import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.impl.engine.DefaultExecutorServiceManager;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.spi.ThreadPoolProfile;

/** Puts the thread pools of steps, such as wireTap, delay and a parallel split, on the clock. */
final class ClockedExecutors extends DefaultExecutorServiceManager {
  private final ManualClock clock;

  ClockedExecutors(CamelContext camel, ManualClock clock) {
    super(camel);
    this.clock = clock;
  }

  private static boolean isStep(Object source) {
    return source instanceof ProcessorDefinition
        || (source instanceof Processor && !(source instanceof Producer));
  }

  @Override
  public ExecutorService newThreadPool(Object source, String name, ThreadPoolProfile profile) {
    return isStep(source) ? new Pool() : super.newThreadPool(source, name, profile);
  }

  @Override
  public ScheduledExecutorService newScheduledThreadPool(
      Object source, String name, ThreadPoolProfile profile) {
    return isStep(source) ? new Pool() : super.newScheduledThreadPool(source, name, profile);
  }

  /** Its superclass passes every task to these two methods, except one that repeats. */
  private final class Pool extends ScheduledThreadPoolExecutor {
    Pool() {
      super(0);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
      return schedule(Executors.callable(work), delay, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> work, long delay, TimeUnit unit) {
      return new Timed<>(work, unit.toNanos(delay));
    }
  }

  private final class Timed<V> extends FutureTask<V> implements ScheduledFuture<V> {
    private final long due;
    private final Runnable withdraw;

    Timed(Callable<V> work, long delay) {
      super(work);
      this.due = clock.nanos() + delay;
      this.withdraw = clock.scheduleForRoute(delay, this);
    }

    @Override
    public boolean cancel(boolean interrupt) {
      withdraw.run();
      return super.cancel(false);
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(due - clock.nanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }
  }
}

package dev.triage.delivery.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class FeedWorkersTest {
  /** The threads that have been asked for, and have yet to run. */
  private final Deque<Runnable> threads = new ArrayDeque<>();

  private final Deque<Runnable> soon = new ArrayDeque<>();
  private final FeedWorkers workers = new FeedWorkers(threads::add, soon::add);
  private final List<String> ran = new ArrayList<>();

  private void queue(int count) {
    for (int i = 0; i < count; i++) {
      workers.execute(() -> ran.add("step"));
    }
    aMomentPasses();
  }

  private void aMomentPasses() {
    while (!soon.isEmpty()) {
      soon.remove().run();
    }
  }

  @Test
  void aFloodGetsTheFeedsShareAndAThreadMoreForEachCallUpToALimit() {
    queue(5_000);
    assertThat(threads).hasSize(FeedWorkers.STEPS);

    workers.countCalls(1);
    aMomentPasses();
    assertThat(threads).hasSize(FeedWorkers.STEPS + 1);

    for (int i = 0; i < 3_000; i++) {
      workers.countCalls(1);
    }
    aMomentPasses();
    assertThat(threads).hasSize(FeedWorkers.STEPS + FeedWorkers.MOST_CALLS);
  }

  @Test
  void anAdmittedCallGetsAThreadOverTheLimitAndWhatFollowsItGoesAheadOfTheQueue() {
    queue(30);
    workers.executeAdmitted(() -> workers.executeFirst(() -> ran.add("after the call")));
    aMomentPasses();
    assertThat(workers.isOverLimit()).isTrue();

    threads.removeLast().run();
    assertThat(ran).isEmpty();
    assertThat(workers.isOverLimit()).isFalse();

    threads.removeFirst().run();
    assertThat(ran).startsWith("step", "after the call").hasSize(8);
  }

  @Test
  void theThreadThatEndsACallMakesTheNextOne() {
    workers.execute(() -> workers.executeAdmitted(() -> ran.add("call")));

    threads.remove().run();
    soon.remove().run();

    assertThat(ran).containsExactly("call");
    assertThat(threads).isEmpty();
  }

  @Test
  void theNextCallGetsItsOwnThreadIfThatOneStaysBusyOrBeginsAnotherCall() {
    List<Integer> started = new ArrayList<>();
    workers.execute(
        () -> {
          workers.executeAdmitted(() -> {});
          started.add(threads.size());
          soon.remove().run();
          started.add(threads.size());
          workers.executeAdmitted(() -> {});
          workers.countCalls(2);
          started.add(threads.size());
        });

    threads.remove().run();

    assertThat(started).containsExactly(0, 1, 2);
  }

  @Test
  void threadsThatWaitForADiskMakeRoomForOthersUpToALimit() {
    queue(5_000);

    awaitDisk(500);

    assertThat(threads).hasSize(FeedWorkers.STEPS + FeedWorkers.MOST_AWAITING_DISK);
    assertThat(workers.isOverLimit()).isTrue();
  }

  private void awaitDisk(int atOnce) {
    workers.awaitDisk(atOnce == 1 ? this::aMomentPasses : () -> awaitDisk(atOnce - 1));
  }

  @Test
  void aTaskThatThrowsEndsItsThreadAndAnotherTakesItsPlace() {
    workers.execute(
        () -> {
          throw new StackOverflowError();
        });
    queue(FeedWorkers.STEPS);

    assertThatThrownBy(threads.removeFirst()::run).isInstanceOf(StackOverflowError.class);

    assertThat(threads).hasSize(FeedWorkers.STEPS);
  }

  @Test
  void noTaskIsLeftInTheQueueWhenThreadsRace() throws InterruptedException {
    ExecutorService pool = Executors.newCachedThreadPool();
    FeedWorkers real = new FeedWorkers(pool, pool);
    CountDownLatch left = new CountDownLatch(40_000);
    try {
      for (int i = 0; i < 20_000; i++) {
        real.execute(
            () -> {
              real.countCalls(1);
              real.executeFirst(left::countDown);
              real.countCalls(-1);
              left.countDown();
            });
      }
      assertThat(left.await(1, TimeUnit.MINUTES)).isTrue();
    } finally {
      pool.shutdownNow();
    }
  }
}

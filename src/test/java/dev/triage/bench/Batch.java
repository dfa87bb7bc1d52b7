package dev.triage.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Numbered messages, the partner's answers to them, and when each was accepted. */
final class Batch {
  enum Answers {
    ACCEPTED,
    /** One message in twenty fails three times. */
    FLAKY,
    REJECTED
  }

  /** {@code keys} is 0 for messages with none. */
  record Shape(int count, int bytes, int keys, int replyMillis, Answers answers) {
    Shape(int count, int bytes, int keys, int replyMillis) {
      this(count, bytes, keys, replyMillis, Answers.ACCEPTED);
    }

    static Shape plain(int count) {
      return new Shape(count, 1024, 0, 0);
    }
  }

  private static final Answer OK = Answer.status(200).body("{}");
  private static final Answer REJECTED = Answer.status(400).body("{\"error\":\"no such item\"}");
  private static final Answer BUSY = Answer.status(503);
  private static final String HEAD = "{\"n\":";
  private static final int NINE_DIGITS = 100_000_000;

  private final Shape shape;
  private final String tail;
  private final AtomicIntegerArray failures;
  private final AtomicLongArray acceptedAt;
  private final CountDownLatch missing;
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicInteger callsByLastHealthy = new AtomicInteger();

  Batch(Shape shape) {
    this.shape = shape;
    this.tail = ",\"note\":\"" + "x".repeat(shape.bytes - 25) + "\"}";
    this.failures = new AtomicIntegerArray(shape.count);
    this.acceptedAt = new AtomicLongArray(shape.count);
    this.missing = new CountDownLatch(shape.count);
  }

  Message message(Session session, int n) throws JMSException {
    Message message = session.createTextMessage(HEAD + (NINE_DIGITS + n) + tail);
    if (shape.keys > 0) {
      message.setStringProperty("JMSXGroupID", "key-" + n % shape.keys);
    }
    return message;
  }

  Answer answer(Call call) {
    if (call.bytes().length != shape.bytes) {
      return Answer.status(400);
    }
    int n = Integer.parseInt(new String(call.bytes(), HEAD.length(), 9, US_ASCII)) - NINE_DIGITS;
    int nth = calls.incrementAndGet();
    if (healthy(n)) {
      callsByLastHealthy.accumulateAndGet(nth, Math::max);
    }
    if (shape.replyMillis > 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(shape.replyMillis));
    }
    if (!healthy(n) && failures.incrementAndGet(n) <= 3) {
      return BUSY;
    }
    if (acceptedAt.compareAndSet(n, 0, call.nanos())) {
      missing.countDown();
    }
    return shape.answers == Answers.REJECTED ? REJECTED : OK;
  }

  private boolean healthy(int n) {
    return shape.answers != Answers.FLAKY || n % 20 != 19;
  }

  IntStream healthy() {
    return IntStream.range(0, shape.count).filter(this::healthy);
  }

  long acceptedAt(int n) {
    return acceptedAt.get(n);
  }

  /** When the last healthy message had its final answer. */
  long lastAnsweredAt() {
    return healthy().mapToLong(this::acceptedAt).max().orElseThrow();
  }

  /** Failed calls and retries included. */
  int callsByLastHealthy() {
    return callsByLastHealthy.get();
  }

  int count() {
    return shape.count;
  }

  long missing() {
    return missing.getCount();
  }

  /** No figure is reported for a run that left a message undelivered. */
  void awaitAll() throws InterruptedException {
    for (long before = missing(); !missing.await(60, TimeUnit.SECONDS); before = missing()) {
      if (missing() == before) {
        throw new IllegalStateException(before + " messages of " + shape + " never arrived");
      }
    }
  }
}

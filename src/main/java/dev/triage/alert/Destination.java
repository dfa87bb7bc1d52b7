package dev.triage.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.util.Threads;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** One place that alerts go to, in order, on a thread of its own that ends when idle. */
final class Destination {
  private final String address;
  private final Alerts.Sender sender;
  private final Executor thread =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemon("alert-send"));

  Destination(String address, Alerts.Sender sender) {
    this.address = address;
    this.sender = sender;
  }

  /** Its name in the ledger, from which the address cannot be had. */
  String id() {
    return UUID.nameUUIDFromBytes(address.getBytes(UTF_8)).toString();
  }

  /** Its name in a log: scheme and host. A webhook's path or query is its credential. */
  String label() {
    return address.replaceFirst("(?s)^([^:]*:/*)(?:[^/?]*@)?([^/?]*).*", "$1$2");
  }

  CompletableFuture<Void> send(Alert alert) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            sender.send(address, alert);
          } catch (Exception e) {
            throw new CompletionException(e);
          }
        },
        thread);
  }
}

package dev.triage.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A TCP proxy between two loopback ports, whose connections a test can cut. */
public final class Proxy implements AutoCloseable {
  private final Listener listener = new Listener(this::serve);
  private final AtomicInteger accepted = new AtomicInteger();
  private final int target;
  private final Duration delay;

  private Proxy(int target, Duration delay) {
    this.target = target;
    this.delay = delay;
    listener.open();
  }

  public static Proxy to(int port) {
    return to(port, Duration.ZERO);
  }

  /** Each connection is silent for so long at first. */
  public static Proxy to(int port, Duration delay) {
    return new Proxy(port, delay);
  }

  public int port() {
    return listener.port();
  }

  /** How many connections it has taken in all. */
  public int accepted() {
    return accepted.get();
  }

  /** Cuts the open connections and returns how many there were. New ones are still accepted. */
  public int cut() {
    return listener.cut();
  }

  /** Cuts the open connections and refuses new ones. */
  public void stop() {
    listener.close();
  }

  @Override
  public void close() {
    stop();
  }

  private void serve(Socket client) throws IOException {
    accepted.incrementAndGet();
    LockSupport.parkNanos(delay.toNanos());
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      server.setTcpNoDelay(true);
      Listener.daemon(() -> copy(server, client)).start();
      copy(client, server);
    }
  }

  private static void copy(Socket from, Socket to) {
    try (from;
        to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException expected) {
      // Either end's going away closes the other.
    }
  }
}

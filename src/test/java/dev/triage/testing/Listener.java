package dev.triage.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loopback port that gives each connection a thread, and can close and open again. */
final class Listener {
  interface Handler {
    void serve(Socket socket) throws Exception;
  }

  private final Handler handler;
  private final Map<Socket, Thread> connections = new ConcurrentHashMap<>();
  private final int port = Child.freePort();
  private ServerSocket server;
  private Thread acceptor;

  Listener(Handler handler) {
    this.handler = handler;
  }

  int port() {
    return port;
  }

  synchronized void open() {
    if (server != null) {
      return;
    }
    try {
      ServerSocket opened = new ServerSocket();
      opened.setReuseAddress(true);
      opened.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 4096);
      server = opened;
      acceptor = daemon(() -> accept(opened));
      acceptor.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void close() {
    if (server == null) {
      return;
    }
    closeQuietly(server);
    server = null;
    try {
      // The port is not free, and one more connection may arrive, until accept() has returned.
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    cut();
  }

  /** Closes the open connections, interrupts their threads, and returns how many there were. */
  int cut() {
    Map<Socket, Thread> open = Map.copyOf(connections);
    open.keySet().forEach(Listener::closeQuietly);
    open.values().forEach(Thread::interrupt);
    return open.size();
  }

  private void accept(ServerSocket from) {
    try {
      while (true) {
        Socket socket = from.accept();
        Thread thread = daemon(() -> serve(socket));
        connections.put(socket, thread);
        thread.start();
      }
    } catch (IOException e) {
      if (!from.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      handler.serve(socket);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception expected) {
      // One side has gone away, as tests here often make it.
    } finally {
      connections.remove(socket);
    }
  }

  static Thread daemon(Runnable job) {
    Thread thread = new Thread(job, "test-listener");
    thread.setDaemon(true);
    return thread;
  }

  static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException expected) {
      // It is closed either way.
    }
  }
}

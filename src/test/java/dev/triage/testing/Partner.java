package dev.triage.testing;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.EntityUtils;

/** A real HTTP server on loopback that records its calls and answers as a test tells it to. */
public final class Partner implements AutoCloseable {
  private final Listener listener = new Listener(this::serve);
  private final List<Call> calls = new ArrayList<>();
  private final AtomicInteger atOnce = new AtomicInteger();
  private final boolean recording;
  private volatile Function<Call, Answer> answers = call -> Answer.status(200);

  private Partner(boolean recording) {
    this.recording = recording;
    listener.open();
  }

  public static Partner start() {
    return new Partner(true);
  }

  /** One whose {@link #calls()} stay empty, for runs too long to keep them. */
  public static Partner startUnrecorded() {
    return new Partner(false);
  }

  /** With no slash at the end. */
  public String url() {
    return "http://127.0.0.1:" + listener.port();
  }

  /** The function runs on the call's own thread, after the call is recorded, and may block. */
  public void answer(Function<Call, Answer> answers) {
    this.answers = answers;
  }

  /** In order of arrival. */
  public List<Call> calls() {
    synchronized (calls) {
      return List.copyOf(calls);
    }
  }

  /** How many calls have arrived and have no answer yet. */
  public int atOnce() {
    return atOnce.get();
  }

  /** Cuts open connections, interrupts blocked answers, and refuses new connections. */
  public void stop() {
    listener.close();
  }

  /** Listens again on the same port. */
  public void restart() {
    listener.close();
    listener.open();
  }

  @Override
  public void close() {
    stop();
  }

  private void serve(Socket socket) throws IOException, HttpException, InterruptedException {
    var connection = new DefaultBHttpServerConnection("http", Http1Config.DEFAULT);
    connection.bind(socket);
    for (ClassicHttpRequest request; (request = connection.receiveRequestHeader()) != null; ) {
      connection.receiveRequestEntity(request);
      Call call = arrived(request);
      Answer answer;
      atOnce.incrementAndGet();
      try {
        answer = answers.apply(call);
      } finally {
        // Before the reply, or the caller's next call could be counted alongside this one.
        atOnce.decrementAndGet();
      }
      if (!answer.write(socket.getOutputStream(), call.method().equals("HEAD"))
          || "close".equalsIgnoreCase(call.header("Connection"))) {
        return;
      }
    }
  }

  private Call arrived(ClassicHttpRequest request) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : request.getHeaders()) {
      headers.merge(header.getName(), header.getValue(), (a, b) -> a + ", " + b);
    }
    byte[] body =
        request.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(request.getEntity());
    synchronized (calls) {
      Call call =
          new Call(System.nanoTime(), request.getMethod(), request.getPath(), headers, body);
      if (recording) {
        calls.add(call);
      }
      return call;
    }
  }
}

package dev.triage.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.triage.camel.mapping.ExactJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The HTTP side of a sample partner, on a free loopback port. */
final class SampleServer implements AutoCloseable {
  private static final ObjectMapper JSON = ExactJson.newMapper();

  record Request(HttpExchange http, JsonNode body) {
    String path() {
      return http.getRequestURI().getPath();
    }

    /** Empty if there is none. */
    String header(String name) {
      String value = http.getRequestHeaders().getFirst(name);
      return value == null ? "" : value;
    }
  }

  record Answer(int status, String json) {
    /** Closes the connection without a reply. */
    static final Answer HANG_UP = new Answer(0, "");

    static Answer error(int status, String words) {
      return new Answer(status, JSON.createObjectNode().put("error", words).toString());
    }
  }

  interface Handler {
    Answer answer(Request request) throws InterruptedException;
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  SampleServer(Handler handler) throws IOException {
    // Otherwise each reply's body waits 40 ms for the acknowledgement of its headers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    server.setExecutor(threads);
    server.createContext("/", http -> serve(handler, http));
    server.start();
  }

  private static void serve(Handler handler, HttpExchange http) throws IOException {
    try (http) {
      Answer answer;
      try {
        answer = handler.answer(new Request(http, JSON.readTree(http.getRequestBody())));
      } catch (JsonProcessingException e) {
        answer = Answer.error(400, "the body is not JSON");
      }
      if (!answer.equals(Answer.HANG_UP)) {
        byte[] body = answer.json().getBytes(UTF_8);
        http.getResponseHeaders().set("Content-Type", "application/json");
        http.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
        http.getResponseBody().write(body);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}

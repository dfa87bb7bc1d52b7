package dev.triage.console;

import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/** Calls the API with one token. */
record Client(String url, String bearer) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** With a new named token. */
  static Client named(Served app, String name, String role) {
    return new Client(
        app.server().url(), app.shell().run("token", "create", name, "--role", role).out().strip());
  }

  HttpResponse<String> call(String request, String body, String... headers) {
    return send(
        url, request, body, ArrayUtils.addAll(headers, "Authorization", "Bearer " + bearer));
  }

  /** The request is a method and a path, which may also be a whole URL. */
  static HttpResponse<String> send(String url, String request, String body, String... headers) {
    String[] parts = request.split(" ", 2);
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create(url).resolve(parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.ofString(body));
    if (headers.length > 0) {
      builder.headers(headers);
    }
    return HTTP.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  HttpResponse<String> get(String path) {
    return call("GET " + path, "");
  }

  Client signIn() throws IOException {
    String answer = call("POST /api/session", "{\"secret\": \"" + bearer + "\"}").body();
    return new Client(url, Router.json().readTree(answer).required("session").asText());
  }

  Shell shell() {
    return new Shell(Map.of("TRIAGE_URL", url, "TRIAGE_TOKEN", bearer));
  }
}

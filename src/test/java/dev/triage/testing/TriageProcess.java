package dev.triage.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The packaged jar, run in a folder of its own with {@code routes} and {@code data} inside. It can
 * be started again after it ends, and its embedded broker then has the same port.
 */
public final class TriageProcess implements AutoCloseable {
  /** How a command ended. */
  public record Result(int exit, String out, String err) {
    public JsonNode json() {
      return parse(out);
    }
  }

  private static final Path JAR =
      Path.of(System.getProperty("triage.jar", "target/triage.jar")).toAbsolutePath();
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path folder;
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private final AtomicInteger commands = new AtomicInteger();
  private List<String> jvm = new ArrayList<>(Child.SHORT_LIVED);
  private Path launcher;
  private volatile Child child;

  public TriageProcess(Path folder) {
    this.folder = folder.toAbsolutePath();
    jvm.add("-Xmx512m");
    options.put("--listen", "127.0.0.1:0");
    options.put("--broker-port", String.valueOf(Child.freePort()));
    options.put("--stomp-port", "0");
  }

  /** Saves a file under {@code routes} in one step, before or during a run. */
  public TriageProcess write(String name, String text) {
    try {
      Files.createDirectories(routes());
      Path draft = Files.writeString(folder.resolve("draft"), text);
      Files.move(draft, routes().resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Sets an option of {@code run}. */
  public TriageProcess option(String name, String value) {
    options.put(name, value);
    return this;
  }

  /** Uses an external broker. */
  public TriageProcess broker(String url) {
    options.remove("--broker-port");
    options.remove("--stomp-port");
    return option("--broker", url);
  }

  public TriageProcess env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Replaces the JVM options of {@code run}, which otherwise favour a quick start. */
  public TriageProcess jvm(List<String> jvmOptions) {
    jvm = List.copyOf(jvmOptions);
    return this;
  }

  /** Runs everything through a launcher script, which then chooses the JVM options. */
  public TriageProcess launcher(Path script) {
    launcher = script.toAbsolutePath();
    return this;
  }

  public TriageProcess start() {
    return launch(ClassArchive.options(JAR));
  }

  TriageProcess launch(List<String> sharing) {
    if (alive()) {
      throw new IllegalStateException("Already running");
    }
    try {
      Files.deleteIfExists(data().resolve("url"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> command = jar(jvm, sharing, "run");
    options.forEach((name, value) -> command.addAll(List.of(name, value)));
    child = new Child(command, environment, logFile());
    return this;
  }

  public TriageProcess awaitReady() {
    child.await("Triage to be ready", this::ready);
    return this;
  }

  public boolean ready() {
    try {
      return !url().isEmpty() && get("/health/ready").statusCode() == 200;
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  /** SIGTERM. Returns the exit status. */
  public int terminate() {
    return child.terminate();
  }

  /** SIGKILL. Returns the exit status, which is 137 if it was still running. */
  public int kill() {
    return child.kill();
  }

  public int awaitExit() {
    return child.awaitExit();
  }

  public void freeze() {
    child.signal("STOP");
  }

  public void thaw() {
    child.signal("CONT");
  }

  public boolean alive() {
    return child != null && child.alive();
  }

  public ProcessHandle handle() {
    return child.handle();
  }

  /** Runs a command in this folder, where it finds {@code data} and {@code routes} by default. */
  public Result cli(String... arguments) {
    Path out = folder.resolve("command-" + commands.incrementAndGet() + ".out");
    Path err = Path.of(out + ".err");
    ProcessBuilder builder =
        Child.builder(
                jar(Child.SHORT_LIVED, ClassArchive.options(JAR), arguments), environment, folder)
            .redirectInput(Path.of("/dev/null").toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    try (Child command = new Child(builder, err)) {
      return new Result(command.awaitExit(), Child.read(out), Child.read(err));
    }
  }

  private List<String> jar(List<String> jvmOptions, List<String> sharing, String... arguments) {
    List<String> all = new ArrayList<>(jvmOptions);
    all.addAll(sharing);
    // A killed JVM leaves its temporary files behind, so they go where the test cleans up.
    List<String> command =
        launcher == null
            ? Child.java(all, "-Djava.io.tmpdir=" + folder, "-jar", JAR.toString())
            : new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** A GET with the token. */
  public HttpResponse<String> get(String path) {
    return send(path, HttpRequest.newBuilder());
  }

  /** A POST of JSON with the token. Returns the response's body, whatever its status. */
  public JsonNode post(String path, Map<String, ?> body) {
    var json = HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString());
    return parse(send(path, HttpRequest.newBuilder().POST(json)).body());
  }

  private HttpResponse<String> send(String path, HttpRequest.Builder builder) {
    HttpRequest request =
        builder
            .uri(URI.create(url()).resolve(path))
            .header("Authorization", "Bearer " + token())
            .timeout(Duration.ofSeconds(30))
            .build();
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  public JsonNode status() {
    return parse(get("/api/status").body());
  }

  /** The feed's part of {@link #status()}, or a missing node. */
  public JsonNode feed(String name) {
    return feed(name, "");
  }

  /** The same with a query, such as {@code ?limit=100}. */
  public JsonNode feed(String name, String query) {
    return named(parse(get("/api/status" + query).body()).path("feeds"), name);
  }

  public JsonNode partner(String name) {
    return named(status().path("partners"), name);
  }

  private static JsonNode named(JsonNode list, String name) {
    for (JsonNode each : list) {
      if (each.path("name").asText().equals(name)) {
        return each;
      }
    }
    return JSON.missingNode();
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String url() {
    return Child.read(data().resolve("url")).strip();
  }

  public String token() {
    return Child.read(data().resolve("token")).strip();
  }

  public String brokerUrl() {
    return options.getOrDefault("--broker", "tcp://127.0.0.1:" + options.get("--broker-port"));
  }

  public Path routes() {
    return folder.resolve("routes");
  }

  public Path data() {
    return folder.resolve("data");
  }

  public Path logFile() {
    return folder.resolve("triage.log");
  }

  /** Both output streams of every run so far. */
  public String log() {
    return Child.read(logFile());
  }

  @Override
  public void close() {
    if (child != null) {
      child.close();
    }
  }
}

package dev.triage.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Debian's PostgreSQL in a scratch folder, for tests tagged {@code system}. */
public final class Postgres implements AutoCloseable {
  /** PostgreSQL refuses to run as root. */
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final Path folder;
  private final Path programs;
  private final int port = Child.freePort();
  private Child server;

  private Postgres() throws IOException {
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      programs = versions.max(Comparator.naturalOrder()).orElseThrow().resolve("bin");
    }
    // Not a test's own folder, which only its owner may enter.
    folder = Files.createTempDirectory("triage-postgres");
    if (ROOT) {
      var users = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(folder, users.lookupPrincipalByName("postgres"));
    }
  }

  public static Postgres start() {
    try {
      Postgres postgres = new Postgres();
      Child init = postgres.run("initdb -D db -U triage -A trust -E UTF8 --no-locale --no-sync");
      if (init.awaitExit() != 0) {
        throw new AssertionError("initdb failed:\n" + postgres.log());
      }
      postgres.restart();
      return postgres;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The JDBC URL, login included. */
  public String url() {
    return url("postgres");
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=triage";
  }

  /** Creates an empty database and returns its JDBC URL. */
  public String newDatabase(String name) {
    execute("CREATE DATABASE " + name);
    return url(name);
  }

  /** Dumps a database while it is in use. */
  public void backUp(String database) {
    client("pg_dump -Fc -f " + database + ".dump " + database);
  }

  /** Drops a database, with its connections, and makes it again from {@link #backUp}'s dump. */
  public void restore(String database) {
    execute("DROP DATABASE " + database + " WITH (FORCE)");
    execute("CREATE DATABASE " + database);
    client("pg_restore --single-transaction -d " + database + " " + database + ".dump");
  }

  private void client(String line) {
    if (run(line + " -h 127.0.0.1 -U triage -p " + port).awaitExit() != 0) {
      throw new AssertionError(line + " failed:\n" + log());
    }
  }

  public void execute(String sql) {
    try (Connection connection = DriverManager.getConnection(url());
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Stops at once, as in a crash. */
  public void stop() {
    if (server != null && server.alive()) {
      server.signal("QUIT");
      server.awaitExit();
    }
  }

  /** Stops it if it runs, and starts it on the same data and port. */
  public void restart() {
    stop();
    server = run("postgres -D db -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -p " + port);
    server.await("PostgreSQL", this::answers);
  }

  private boolean answers() {
    try (Connection connection = DriverManager.getConnection(url())) {
      return connection.isValid(5);
    } catch (SQLException e) {
      return false;
    }
  }

  public String log() {
    return Child.read(folder.resolve("postgres.log"));
  }

  private Child run(String line) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    command.addAll(List.of((programs + "/" + line).split(" ")));
    return new Child(command, Map.of(), folder.resolve("postgres.log"));
  }

  @Override
  public void close() {
    stop();
    FileSystemUtils.deleteRecursively(folder.toFile());
  }
}

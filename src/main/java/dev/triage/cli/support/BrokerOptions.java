package dev.triage.cli.support;

import dev.triage.config.Place;
import dev.triage.config.SmallFile;
import dev.triage.messaging.activemq.ActiveMqBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads --broker, and the variables that go with it. */
public final class BrokerOptions {
  private BrokerOptions() {}

  public static void check(@Nullable String url) {
    try {
      if (url != null) {
        ActiveMqBroker.check(url);
      }
    } catch (IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
  }

  public static ActiveMqBroker.Access access(Terminal terminal) {
    return new ActiveMqBroker.Access(
        terminal.env("TRIAGE_BROKER_USER"),
        password(terminal),
        trustStore(terminal),
        terminal.env("TRIAGE_BROKER_TRUST_STORE_PASSWORD"));
  }

  private static @Nullable String password(Terminal terminal) {
    String file = terminal.env("TRIAGE_BROKER_PASSWORD_FILE");
    String inline = terminal.env("TRIAGE_BROKER_PASSWORD");
    if (file != null && inline != null) {
      throw CommandException.usage(
          "TRIAGE_BROKER_PASSWORD and TRIAGE_BROKER_PASSWORD_FILE are both set. Keep one.");
    }
    return file == null
        ? inline
        : SmallFile.text(Path.of(file), new Place(Path.of("TRIAGE_BROKER_PASSWORD_FILE"), 0))
            .strip();
  }

  private static @Nullable Path trustStore(Terminal terminal) {
    String file = terminal.env("TRIAGE_BROKER_TRUST_STORE");
    if (file != null && !Files.isReadable(Path.of(file))) {
      throw CommandException.usage(
          "TRIAGE_BROKER_TRUST_STORE names " + file + ", which cannot be read.");
    }
    return file == null ? null : Path.of(file);
  }
}

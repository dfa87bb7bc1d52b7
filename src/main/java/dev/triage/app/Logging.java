package dev.triage.app;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.triage.config.Secrets;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Sets up the log: standard output, Triage's own lines, and only warnings from libraries. */
public final class Logging {
  private Logging() {}

  /** For commands whose output is their own. */
  public static void turnOff() {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
  }

  public static void setUp(boolean json, Secrets secrets) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();

    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setContext(context);
    encoder.setCharset(StandardCharsets.UTF_8);
    encoder.setLayout(new LogLayout(json, secrets::mask));
    encoder.start();

    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(context);
    appender.setEncoder(encoder);
    appender.start();

    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(appender);
    // Not WARN, because a route's `log` step writes at INFO under a name of its author's choosing.
    root.setLevel(Level.INFO);
    for (String library : List.of("org", "com", "io", "jakarta")) {
      context.getLogger(library).setLevel(Level.WARN);
    }
    // Triage says in one line what these say in a stack trace for every connection.
    context.getLogger("com.zaxxer.hikari").setLevel(Level.OFF);
    context.getLogger("org.apache.activemq.broker.BrokerService").setLevel(Level.OFF);
    context.getLogger("org.apache.activemq.artemis").setLevel(Level.OFF);
    context.getLogger("org.flywaydb").setLevel(Level.ERROR);
    context.getLogger("org.apache.activemq.broker.TransportConnection").setLevel(Level.ERROR);
  }
}

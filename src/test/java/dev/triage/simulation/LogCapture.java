package dev.triage.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import org.slf4j.LoggerFactory;

/** While it is open, Triage's log goes to the trace of the thread's history, and nowhere else. */
final class LogCapture extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
  static final ThreadLocal<Trace> TRACE = new ThreadLocal<>();

  private final Logger logger = (Logger) LoggerFactory.getLogger("dev.triage");
  private final Level levelBefore = logger.getLevel();

  LogCapture() {
    setContext(logger.getLoggerContext());
    start();
    logger.addAppender(this);
    logger.setAdditive(false);
    logger.setLevel(Level.INFO);
  }

  @Override
  protected void append(ILoggingEvent event) {
    Trace trace = TRACE.get();
    if (trace == null) {
      return;
    }
    StringBuilder line = new StringBuilder().append(event.getLevel()).append(' ');
    if (event.getKeyValuePairs() != null) {
      event.getKeyValuePairs().stream()
          .filter(pair -> pair.key.equals("correlationId"))
          .forEach(pair -> line.append(pair.value).append(": "));
    }
    line.append(event.getFormattedMessage());
    IThrowableProxy thrown = event.getThrowableProxy();
    trace.logged(
        thrown == null ? line.toString() : line + "\n" + ThrowableProxyUtil.asString(thrown));
  }

  @Override
  public void close() {
    logger.setLevel(levelBefore);
    logger.setAdditive(true);
    logger.detachAppender(this);
  }
}

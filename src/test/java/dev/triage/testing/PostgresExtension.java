package dev.triage.testing;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One server for a test class, which registers this in a static field. */
public final class PostgresExtension implements BeforeAllCallback, AfterAllCallback {
  private final AtomicInteger databases = new AtomicInteger();
  private Postgres postgres;

  @Override
  public void beforeAll(ExtensionContext context) {
    postgres = Postgres.start();
  }

  /** Creates an empty database and returns its JDBC URL. */
  public String newDatabase() {
    return postgres.newDatabase("test" + databases.incrementAndGet());
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (postgres != null) {
      postgres.close();
    }
  }
}

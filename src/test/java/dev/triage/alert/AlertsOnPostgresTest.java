package dev.triage.alert;

import dev.triage.testing.PostgresExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("system")
class AlertsOnPostgresTest extends AlertsTest {
  @RegisterExtension static final PostgresExtension POSTGRES = new PostgresExtension();

  @Override
  String ledgerUrl() {
    return POSTGRES.newDatabase();
  }
}

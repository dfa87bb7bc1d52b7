package dev.triage.ledger.sql;

import dev.triage.testing.PostgresExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("system")
class AuditTrailOnPostgresTest extends AuditTrailTest {
  @RegisterExtension static final PostgresExtension POSTGRES = new PostgresExtension();

  @Override
  String ledgerUrl() {
    return POSTGRES.newDatabase();
  }
}

package dev.triage.partner.errors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.testing.Child;
import dev.triage.testing.Postgres;
import dev.triage.testing.Proxy;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@Tag("system")
class SqlErrorsOnPostgresTest {
  private static final String INSERT = "insert into t values (1)";

  @AutoClose private static final Postgres POSTGRES = Postgres.start();
  @AutoClose private static final Endpoints ENDPOINTS = new Endpoints();

  private final JdbcTemplate jdbc = new JdbcTemplate(at(POSTGRES.url()));

  private static DataSource at(String url) {
    return new DriverManagerDataSource(url);
  }

  private static String insertWith(String setting) {
    return ENDPOINTS.verdictOnSql(at(POSTGRES.url() + "&options=-c%20" + setting), INSERT);
  }

  private static int port() {
    return URI.create(POSTGRES.url().substring("jdbc:".length())).getPort();
  }

  private static DataSource through(int port) {
    return at(POSTGRES.url().replace(":" + port(), ":" + port));
  }

  private List<Integer> rows() {
    return jdbc.queryForList("select id from t", Integer.class);
  }

  @BeforeEach
  void emptyTable() {
    jdbc.execute("drop table if exists t; create table t (id integer primary key)");
  }

  @Test
  void aServerThatIsDownOrRefusesTheLoginDidNothing() {
    assertThat(ENDPOINTS.verdictOnSql(through(Child.freePort()), INSERT))
        .isEqualTo("transient, did not act");
    assertThat(ENDPOINTS.verdictOnSql(at(POSTGRES.url().replace("=triage", "=nobody")), INSERT))
        .isEqualTo("credential, did not act");
  }

  @Test
  void aStatementThatTheServerEndsIsRolledBack() throws SQLException {
    assertThat(insertWith("default_transaction_read_only=on")).isEqualTo("transient, did not act");
    try (Connection other = at(POSTGRES.url()).getConnection();
        Statement statement = other.createStatement()) {
      statement.execute("begin; lock table t");
      assertThat(insertWith("lock_timeout=1")).isEqualTo("transient, did not act");
      assertThat(insertWith("statement_timeout=200")).isEqualTo("transient, did not act");
    }
    assertThat(rows()).isEmpty();
  }

  @Test
  void aBatchThatFailsIsRolledBack() {
    String batch = ENDPOINTS.sql(at(POSTGRES.url()), "insert into t values (#)") + "&batch=true";
    assertThat(ENDPOINTS.verdictOnSending(batch, List.of(1, 1)))
        .isEqualTo("permanent, did not act");
    assertThat(rows()).isEmpty();
  }

  @Test
  void aStatementWhoseConnectionIsLostMayStillCommit() throws SQLException {
    try (Proxy proxy = Proxy.to(port());
        Connection other = at(POSTGRES.url()).getConnection();
        Statement statement = other.createStatement()) {
      // The key, not the table: the insert must be past its parse when it waits.
      statement.execute("begin; " + INSERT);
      CompletableFuture<String> verdict =
          CompletableFuture.supplyAsync(
              () -> ENDPOINTS.verdictOnSql(through(proxy.port()), INSERT));
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !jdbc.queryForList("select pid from pg_locks where not granted").isEmpty());
      proxy.cut();

      assertThat(verdict.join()).isEqualTo("transient, may have acted");
      statement.execute("rollback");
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> rows().equals(List.of(1)));
  }
}

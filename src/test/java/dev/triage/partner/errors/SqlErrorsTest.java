package dev.triage.partner.errors;

import static dev.triage.partner.errors.Endpoints.verdictOn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class SqlErrorsTest {
  @AutoClose private static final Endpoints ENDPOINTS = new Endpoints();

  @TempDir Path dir;

  /** The verdicts are model-labelled, from each vendor's text for the code. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MySQL: read-only                   | HY000 |   1290 | transient, did not act
          MySQL: read-only mode              | HY000 |   1836 | transient, did not act
          MariaDB: lock wait timeout         | HY000 |   1205 | transient, did not act
          MySQL: NOWAIT                      | HY000 |   3572 | transient, did not act
          MySQL: deadlock                    | 40001 |   1213 | transient, did not act
          MySQL: table full                  | HY000 |   1114 | transient, did not act
          MySQL: hourly limit                | 42000 |   1226 | transient, did not act
          Galera: node not ready             | 08S01 |   1047 | transient, did not act
          MySQL: no access to database       | 42000 |   1044 | credential, did not act
          MySQL: no access to table          | 42000 |   1142 | credential, did not act
          MySQL: password expired            | HY000 |   1820 | credential, did not act
          MySQL: syntax                      | 42000 |   1064 | permanent, did not act
          MySQL: no default value            | HY000 |   1364 | permanent, did not act
          MySQL: CHECK                       | HY000 |   3819 | permanent, did not act
          MySQL: SIGNAL                      | 45000 |   1644 | permanent, did not act
          MySQL: not SQL Server's 1222       | 21000 |   1222 | permanent, did not act
          MySQL: link failure                | 08S01 |      0 | transient, may have acted
          MySQL: error during COMMIT         | HY000 |   1180 | transient, may have acted
          MariaDB: connection killed         | 70100 |   1927 | transient, may have acted
          MySQL: not Oracle's 1017           | HY000 |   1017 | permanent, may have acted
          SQL Server: lock timeout           | S0001 |   1222 | transient, did not act
          SQL Server: lock timeout           | S0056 |   1222 | transient, did not act
          SQL Server: snapshot conflict      | S0002 |   3960 | transient, did not act
          SQL Server: log full               | S0004 |   9002 | transient, did not act
          SQL Server: read-only              | S0002 |   3906 | transient, did not act
          Azure SQL: busy                    | S0001 |  40501 | transient, did not act
          Azure SQL: failing over            | S0001 |  40197 | transient, may have acted
          SQL Server: login                  | S0001 |  18456 | credential, did not act
          SQL Server: login, X/Open state    | 08001 |  18456 | credential, did not act
          SQL Server: permission             | S0005 |    229 | credential, did not act
          SQL Server: no such table          | S0002 |    208 | permanent, did not act
          SQL Server: truncation             | S0001 |   2628 | permanent, did not act
          Oracle: login                      | 72000 |   1017 | credential, did not act
          Oracle: account locked             | 99999 |  28000 | credential, did not act
          Oracle: privilege                  | 42000 |   1031 | credential, did not act
          Oracle: NOWAIT                     | 61000 |     54 | transient, did not act
          Oracle: deadlock                   | 61000 |     60 | transient, did not act
          Oracle: cannot serialise           | 72000 |   8177 | transient, did not act
          Oracle: tablespace full            | 72000 |   1653 | transient, did not act
          Oracle: distributed lock timeout   | 42000 |   2049 | transient, did not act
          Oracle: transaction in doubt       | 42000 |   2054 | transient, may have acted
          Oracle: end of file                | 08006 |   3113 | transient, may have acted
          Oracle: value too large            | 72000 |  12899 | permanent, did not act
          Oracle: deferred constraint        | 40000 |   2091 | permanent, did not act
          Db2: lock timeout                  | 57033 |   -913 | transient, did not act
          Db2: resource unavailable          | 57011 |   -904 | transient, did not act
          Db2: login                         | 08001 | -30082 | credential, did not act
          Db2: login                         | 08004 |  -1403 | credential, did not act
          Db2: socket failed at any time     | 08001 |  -4499 | transient, may have acted
          H2: lock timeout                   | HYT00 |  50200 | transient, did not act
          H2: concurrent update              | 90131 |  90131 | transient, did not act
          H2: rights                         | 90096 |  90096 | credential, did not act
          H2: connection broken              | 90067 |  90067 | transient, may have acted
          PostgreSQL: idle session ended     | 57P05 |      0 | transient, did not act
          PostgreSQL: index row too large    | 54000 |      0 | permanent, did not act
          transaction resolution unknown     | 08007 |      0 | transient, may have acted
          statement completion unknown       | 40003 |      0 | transient, may have acted
          """)
  void aStatementsErrorIsReadByItsStateAndCode(
      String what, String state, int code, String verdict) {
    assertThat(verdictOn(new SQLException(what, state, code))).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MySQL: link failure        | 08S01 |     0 | transient, did not act
          MySQL: no such database    | 42000 |  1049 | transient, did not act
          Oracle: listener is down   | 08006 | 17002 | transient, did not act
          Db2: socket failed         | 08001 | -4499 | transient, did not act
          Azure SQL: failing over    | S0001 | 40613 | transient, did not act
          SQL Server: login          | S0001 | 18456 | credential, did not act
          Oracle: login              | 72000 |  1017 | credential, did not act
          """)
  void withNoConnectionNothingWasDone(String what, String state, int code, String verdict) {
    SQLException cause = new SQLException(what, state, code, new SocketTimeoutException());
    assertThat(verdictOn(new CannotGetJdbcConnectionException("", cause))).isEqualTo(verdict);
  }

  @Test
  void aFailedReconnectSaysNothingOfTheStatementBeforeIt() {
    Throwable reconnect = catchThrowable(sqlite("gone/db")::getConnection);
    assertThat(verdictOn(new SQLException("failover", "08007", reconnect)))
        .isEqualTo("transient, may have acted");
    assertThat(verdictOn(new SQLException("failover", "08S01", new ConnectException())))
        .isEqualTo("transient, may have acted");
  }

  private DataSource sqlite(String file) {
    return new DriverManagerDataSource("jdbc:sqlite:" + dir.resolve(file) + "?busy_timeout=1");
  }

  @Test
  void aPoolWithNoFreeConnectionSentNothing() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(sqlite("db"));
      pool.setMaximumPoolSize(1);
      pool.setConnectionTimeout(250);
      try (Connection only = pool.getConnection()) {
        assertThat(only.isClosed()).isFalse();
        assertThat(ENDPOINTS.verdictOnSql(pool, "select 1")).isEqualTo("transient, did not act");
        assertThat(verdictOn(catchThrowable(pool::getConnection)))
            .isEqualTo("transient, did not act");
      }
    }
  }

  @Test
  void sqliteWritesNothingWhenItRefusesOrIsLocked() throws SQLException {
    DataSource db = sqlite("db");
    try (Connection other = db.getConnection();
        Statement statement = other.createStatement()) {
      statement.execute("create table t (id integer not null)");
      assertThat(ENDPOINTS.verdictOnSql(db, "insert into t values (null)"))
          .isEqualTo("permanent, did not act");
      assertThat(ENDPOINTS.verdictOnSql(db, "insert into t values (:#missing)"))
          .isEqualTo("permanent, did not act");
      statement.execute("begin exclusive");
      assertThat(ENDPOINTS.verdictOnSql(db, "insert into t values (1)"))
          .isEqualTo("transient, did not act");
    }
  }

  @Test
  void aResultThatCannotBeReadComesAfterTheWrite() {
    DataSource db = sqlite("db");
    JdbcTemplate jdbc = new JdbcTemplate(db);
    jdbc.execute("create table t (id integer)");
    String insert = ENDPOINTS.sql(db, "insert into t values (1), (2) returning id");

    assertThat(ENDPOINTS.verdictOnSending(insert + "&outputType=SelectOne", ""))
        .isEqualTo("permanent, may have acted");
    assertThat(jdbc.queryForList("select id from t", Integer.class)).containsExactly(1, 2);
  }
}

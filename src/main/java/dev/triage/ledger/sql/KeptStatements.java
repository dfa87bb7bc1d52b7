package dev.triage.ledger.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * The writer's prepared statements, kept from one transaction to the next. SQLite takes longer to
 * prepare one than to run it, and the pool would close them with each transaction. For one thread
 * at a time.
 */
final class KeptStatements {
  private static final int MOST = 100;

  private final Map<String, PreparedStatement> bySql = new HashMap<>();
  private @Nullable Connection preparedOn;

  @SuppressWarnings("ReferenceEquality") // The pool replaces a connection that is old or broken.
  PreparedStatement of(Connection pooled, String sql) throws SQLException {
    Connection connection = pooled.unwrap(Connection.class);
    if (connection != preparedOn || bySql.size() > MOST) {
      clear();
      preparedOn = connection;
    }
    PreparedStatement statement = bySql.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      bySql.put(sql, statement);
    }
    return statement;
  }

  /** After a failure too, since SQLite's driver closes a statement that has failed. */
  void clear() {
    bySql.values().forEach(JdbcUtils::closeStatement);
    bySql.clear();
  }
}

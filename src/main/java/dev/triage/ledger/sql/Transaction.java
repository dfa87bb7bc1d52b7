package dev.triage.ledger.sql;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/** What the changes of one group share: the handle, and the statements prepared on it. */
final class Transaction {
  final Handle db;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  Transaction(Handle db) {
    this.db = db;
  }

  /** Plain JDBC, because calls wait in line for these, and Jdbi prepares a statement each time. */
  int update(String sql, @Nullable Object... values) {
    try {
      return bind(sql, values).executeUpdate();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  boolean returnsRow(String sql, Object... values) {
    try (ResultSet rows = bind(sql, values).executeQuery()) {
      return rows.next();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  private PreparedStatement bind(String sql, @Nullable Object... values) throws SQLException {
    PreparedStatement statement = prepared.get(sql);
    if (statement == null) {
      statement = db.getConnection().prepareStatement(sql);
      db.addCleanable(statement::close);
      prepared.put(sql, statement);
    }
    for (int i = 0; i < values.length; i++) {
      statement.setObject(
          i + 1, values[i] instanceof String text ? Transactions.storable(text) : values[i]);
    }
    return statement;
  }
}

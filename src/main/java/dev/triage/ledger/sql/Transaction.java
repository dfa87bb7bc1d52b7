package dev.triage.ledger.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/** What the changes of one group share: the handle, and the writer's prepared statements. */
final class Transaction {
  final Handle db;
  private final KeptStatements statements;

  Transaction(Handle db, KeptStatements statements) {
    this.db = db;
    this.statements = statements;
  }

  /** Plain JDBC, because calls wait in line for these, and Jdbi prepares a statement each time. */
  int update(String sql, @Nullable Object... values) {
    try {
      PreparedStatement statement = statements.of(db.getConnection(), sql);
      bind(statement, values);
      int changed = statement.executeUpdate();
      statement.clearParameters(); // A reply can be megabytes long.
      return changed;
    } catch (SQLException e) {
      statements.clear();
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  /** As {@link #update} for each row of values, in one round trip. */
  void updateAll(String sql, List<@Nullable Object[]> rows) {
    if (rows.size() == 1) {
      update(sql, rows.get(0));
      return;
    }
    // Not kept, since SQLite's driver would clear the room of the largest batch after every run.
    try (PreparedStatement statement = db.getConnection().prepareStatement(sql)) {
      for (@Nullable Object[] values : rows) {
        bind(statement, values);
        statement.addBatch();
      }
      statement.executeBatch();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(
          i + 1, values[i] instanceof String text ? Transactions.storable(text) : values[i]);
    }
  }
}

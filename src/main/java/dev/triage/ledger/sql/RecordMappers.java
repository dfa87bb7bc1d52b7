package dev.triage.ledger.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * Keeps what Jdbi has worked out about a query's columns and a record's components. That takes
 * longer than a look-up by key, of which a replay makes several. Thread-safe.
 */
final class RecordMappers {
  private record Shape(Class<?> type, String sql) {}

  private static final int MOST = 200;

  private final Map<Shape, RowMapper<?>> known = new ConcurrentHashMap<>();

  <T> RowMapper<T> of(Class<T> type, String sql) {
    Shape shape = new Shape(type, sql);
    return (row, context) -> type.cast(mapperOf(shape, row, context).map(row, context));
  }

  private RowMapper<?> mapperOf(Shape shape, ResultSet row, StatementContext context)
      throws SQLException {
    RowMapper<?> mapper = known.get(shape);
    if (mapper == null) {
      if (known.size() > MOST) {
        known.clear();
      }
      mapper = ConstructorMapper.of(shape.type()).specialize(row, context);
      known.put(shape, mapper);
    }
    return mapper;
  }
}

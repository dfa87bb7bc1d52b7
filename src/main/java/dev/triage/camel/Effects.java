package dev.triage.camel;

import dev.triage.call.Effect;
import dev.triage.model.Repeat;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.camel.Category;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.Message;
import org.apache.camel.NoTypeConversionAvailableException;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileExist;
import org.apache.camel.component.file.remote.RemoteFileEndpoint;
import org.apache.camel.component.jms.JmsConstants;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.component.sql.SqlConstants;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.component.sql.SqlHelper;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.support.ProcessorEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Effect} of an endpoint. Anything not known to be a read or a transform is a
 * write.
 */
public final class Effects {
  private static final Set<Category> WITHOUT_EFFECT =
      Set.of(Category.TRANSFORMATION, Category.VALIDATION);

  /** Literals, quoted names, comments and parameters, in which any word may stand. */
  private static final Pattern NOT_KEYWORDS =
      Pattern.compile("'[^']*+'|--[^\n]*+|(?s:/\\*.*?\\*/)|:[#?](in:)?(\\$\\w*\\{[^}]*+}|\\w++)");

  private static final Pattern QUERY = Pattern.compile("[\\s(]*+(select|with)\\b.*\\bfrom\\b.*");

  /** A function in the place of a table is the usual way to call a procedure from a query. */
  private static final Pattern WRITE_IN_QUERY =
      Pattern.compile(
          "\\b(insert|delete|merge|into)\\b|(?<!for )\\bupdate\\b|\\bfrom [\\w.]++\\(|\\bfrom dual\\b");

  private Effects() {}

  /** The effect of the endpoint as it is written. */
  public static Effect of(Endpoint endpoint) {
    if (endpoint instanceof DelegateEndpoint delegate) {
      return of(delegate.getEndpoint());
    } else if (endpoint instanceof JmsEndpoint jms) {
      return ofQueue(jms.getDestinationName());
    } else if (endpoint instanceof GenericFileEndpoint<?> file) {
      GenericFileExist ifExists = file.getFileExist();
      boolean adds = ifExists == GenericFileExist.Append || ifExists == GenericFileExist.Move;
      String server =
          file instanceof RemoteFileEndpoint<?> remote
              ? remote.getConfiguration().getHost() + ":"
              : "";
      return new Effect(
          adds ? Repeat.NEVER : Repeat.IF_IN_DOUBT,
          "file " + server + file.getConfiguration().getDirectory());
    } else if (endpoint instanceof SqlEndpoint sql) {
      return sql.isUseMessageBodyForSql() ? ofStatement(null) : ofStatement(statementOf(sql));
    }
    return transforms(endpoint)
        ? Effect.HARMLESS
        : new Effect(Repeat.NEVER, endpoint.getClass().getName());
  }

  /** Whether it only works on the message, as a template or a validator does. */
  public static boolean transforms(Endpoint endpoint) {
    UriEndpoint about = endpoint.getClass().getAnnotation(UriEndpoint.class);
    return endpoint instanceof ProcessorEndpoint
        || (about != null
            && !about.remote()
            && Arrays.stream(about.category()).anyMatch(WITHOUT_EFFECT::contains));
  }

  /** The effect as written, unless the message brings a queue or a statement of its own. */
  static Effect of(Effect asWritten, Endpoint endpoint, Message message) {
    String queue = queueOf(endpoint, message);
    if (queue != null) {
      return ofQueue(queue);
    }
    if (endpoint instanceof SqlEndpoint sql && !sql.isUseMessageBodyForSql()) {
      String statement = message.getHeader(SqlConstants.SQL_QUERY, String.class);
      return statement == null ? asWritten : ofStatement(statement);
    }
    boolean bodyIsStatement =
        endpoint instanceof SqlEndpoint || endpoint.getEndpointUri().startsWith("jdbc:");
    return bodyIsStatement && message.getBody() instanceof String body
        ? ofStatement(body)
        : asWritten;
  }

  /** The queue or topic that a header names in place of the endpoint's, as it does under toD. */
  static @Nullable String queueOf(Endpoint endpoint, Message message) {
    return endpoint instanceof JmsEndpoint
        ? message.getHeader(JmsConstants.JMS_DESTINATION_NAME, String.class)
        : null;
  }

  private static Effect ofQueue(String name) {
    return new Effect(Repeat.IF_IN_DOUBT, "jms " + name);
  }

  private static @Nullable String statementOf(SqlEndpoint sql) {
    try {
      return SqlHelper.resolveQuery(sql.getCamelContext(), sql.getQuery(), sql.getPlaceholder());
    } catch (IOException | NoTypeConversionAvailableException e) {
      return null; // Its producer fails on the same file, and says so.
    }
  }

  public static Effect ofStatement(@Nullable String statement) {
    if (statement == null) {
      return new Effect(Repeat.NEVER, "sql");
    }
    String words =
        NOT_KEYWORDS
            .matcher(statement)
            .replaceAll(" ")
            .toLowerCase(Locale.ROOT)
            .replaceAll("\\s+", " ")
            .strip();
    if (QUERY.matcher(words).matches() && !WRITE_IN_QUERY.matcher(words).find()) {
      return Effect.HARMLESS;
    }
    // The verb and the table, as in "insert into orders" or "update orders set".
    String start = Arrays.stream(words.split("[ (]+", 4)).limit(3).collect(Collectors.joining(" "));
    return new Effect(Repeat.NEVER, "sql " + start);
  }
}

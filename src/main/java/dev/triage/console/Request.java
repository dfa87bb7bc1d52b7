package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.sun.net.httpserver.HttpExchange;
import dev.triage.console.access.Caller;
import dev.triage.console.access.Redaction;
import dev.triage.console.access.Role;
import dev.triage.ledger.Audit;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** One HTTP request. Whatever is wrong with it is an ApiException. */
public final class Request {
  /** Room for the largest message, 32 MB, in Base64. */
  static final int MAX_BODY = 48 << 20;

  /** For a viewer, and for a caller who has not signed in. */
  private static final int MAX_OPEN_BODY = 4096;

  private static final int MAX_NOTE = 2000;

  private final HttpExchange exchange;
  private final Matcher params;
  private final Map<String, List<String>> query = new HashMap<>();
  private final UnaryOperator<String> mask;
  private @Nullable Caller caller;

  Request(HttpExchange exchange, Matcher params, UnaryOperator<String> mask) {
    this.mask = mask;
    this.exchange = exchange;
    this.params = params;
    String raw = exchange.getRequestURI().getRawQuery();
    for (String pair : raw == null || raw.isEmpty() ? new String[0] : raw.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      query
          .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), name -> new ArrayList<>())
          .add(parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
    }
  }

  void admit(Caller identified) {
    caller = identified;
  }

  /** Not for a path that is open to all. */
  Caller caller() {
    return Objects.requireNonNull(caller);
  }

  public boolean has(Role needed) {
    return caller != null && caller.role().includes(needed);
  }

  /** Refuses with 403, in a sentence that starts with {@code what}. */
  public void require(Role needed, String what) {
    if (!has(needed)) {
      throw new ApiException(403, what + " needs the role " + needed + ".");
    }
  }

  /** A value for an answer, without what this caller may not see. */
  public Object shown(Object value) {
    return has(Role.OPERATOR) ? value : Redaction.apply(Router.json().valueToTree(value));
  }

  /** The path segment that stood for {@code {name}}. */
  public String param(String name) {
    return URLDecoder.decode(params.group(name).replace("+", "%2B"), UTF_8);
  }

  /** A query parameter, or null if it is absent or empty. */
  public @Nullable String query(String name) {
    List<String> values = queries(name);
    return values.isEmpty() || values.get(0).isEmpty() ? null : values.get(0);
  }

  public List<String> queries(String name) {
    return query.getOrDefault(name, List.of());
  }

  public Set<String> queryNames() {
    return query.keySet();
  }

  /** A query parameter that is a whole number from 0 to {@code max}. */
  public int number(String name, int otherwise, int max) {
    String value = query(name);
    if (value == null) {
      return otherwise;
    }
    if (!value.matches("[0-9]{1,10}") || Long.parseLong(value) > max) {
      throw new ApiException(400, name + " must be a whole number from 0 to " + max + ".");
    }
    return Integer.parseInt(value);
  }

  /** The JSON body, where none counts as {@code {}}. An unknown field is refused. */
  public <T> T body(Class<T> type) throws IOException {
    int maxBody = has(Role.OPERATOR) ? MAX_BODY : MAX_OPEN_BODY;
    byte[] bytes = exchange.getRequestBody().readNBytes(maxBody + 1);
    if (bytes.length > maxBody) {
      throw new ApiException(413, "The request is over the limit of " + maxBody + " bytes.");
    }
    try {
      T body = Router.json().readValue(bytes.length == 0 ? "{}".getBytes(UTF_8) : bytes, type);
      if (body == null) {
        throw new ApiException(400, "The request must be a JSON object.");
      }
      return body;
    } catch (JsonProcessingException e) {
      throw new ApiException(400, describe(e));
    }
  }

  private static String describe(JsonProcessingException e) {
    if (e instanceof UnrecognizedPropertyException unknown) {
      return "Unknown field '%s'. The fields are %s."
          .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds());
    } else if (e.getCause() instanceof IllegalArgumentException refused) {
      return String.valueOf(refused.getMessage());
    } else if (e instanceof JsonMappingException wrong && !wrong.getPath().isEmpty()) {
      return "The field '" + wrong.getPath().get(0).getFieldName() + "' has a wrong value.";
    }
    return "The request is not the JSON object that this path takes.";
  }

  /** The caller, with the query's {@code note}, and its {@code who} if no name is verified. */
  public Audit.Actor actor() {
    String who = Objects.requireNonNullElse(query("who"), "api");
    String note = Objects.requireNonNullElse(query("note"), "");
    if (who.length() > MAX_NOTE || note.length() > MAX_NOTE) {
      throw new ApiException(400, "A name or note may have at most " + MAX_NOTE + " characters.");
    }
    return caller().actor(who, mask.apply(note));
  }

  /** The value of a field of the body that may not be left out. */
  static String given(String field, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new ApiException(400, "The " + field + " is missing.");
    }
    return value.strip();
  }

  /** What follows "Bearer" in the Authorization header; empty if nothing does. */
  String bearer() {
    String header = exchange.getRequestHeaders().getFirst("Authorization");
    return header != null && header.regionMatches(true, 0, "Bearer ", 0, 7)
        ? header.substring(7).strip()
        : "";
  }
}

package dev.triage.cli.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Collection;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * A client of a running instance. Every failure is a CommandException with the instance's own
 * words. It uses HttpURLConnection because java.net.http sets up TLS even for plain HTTP.
 */
public final class Api {
  private static final int CONNECT_MILLIS = 5_000;
  private static final int READ_MILLIS = 600_000;

  static {
    // Otherwise a POST whose answer is lost is silently made again, and `send` would send twice.
    System.setProperty("sun.net.http.retryPost", "false");
  }

  private final String url;
  private final String token;
  private final String who;

  Api(String url, String token, String who) {
    this.url = checked(url);
    this.token = token;
    this.who = who;
    if (!token.chars().allMatch(c -> c > ' ' && c < 127)) {
      throw CommandException.usage(
          "The token may hold only visible ASCII characters. Set TRIAGE_TOKEN to the token alone,"
              + " with no `Bearer` and no byte-order mark before it.");
    }
  }

  private static String checked(String url) {
    String full = url.contains("://") ? url : "http://" + url;
    try {
      URI uri = new URI(full);
      if (uri.getHost() != null && uri.getPort() < 65_536 && uri.getScheme().matches("https?")) {
        String path = uri.getRawPath().replaceAll("/+$", "");
        return uri.getScheme() + "://" + uri.getRawAuthority() + path;
      }
    } catch (URISyntaxException e) {
      // Reported below, like any other address that cannot work.
    }
    throw CommandException.usage("'" + url + "' is not an address like http://127.0.0.1:8080.");
  }

  public String url() {
    return url;
  }

  /**
   * The path with a query, from names and values in turn. A null value is left out, and each item
   * of a collection is given.
   */
  public static String query(String path, @Nullable Object... namesAndValues) {
    StringBuilder target = new StringBuilder(path);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      for (Object item : value instanceof Collection<?> all ? all : Collections.singleton(value)) {
        if (item != null) {
          target.append(target.indexOf("?") < 0 ? '?' : '&').append(namesAndValues[i]);
          target.append('=').append(encode(item.toString()));
        }
      }
    }
    return target.toString();
  }

  /** Text as one path segment or query value. */
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public JsonNode get(String path) {
    return json(open(path, null));
  }

  public JsonNode post(String path) {
    return post(path, Json.object(), null);
  }

  /** Acts in the user's name, with a note for the audit trail. */
  public JsonNode post(String path, JsonNode body, @Nullable String note) {
    return json(open(query(path, "who", who, "note", note), body));
  }

  /** The answer's lines as they arrive. The caller closes it. */
  public BufferedReader lines(String path) {
    return new BufferedReader(new InputStreamReader(open(path, null), UTF_8));
  }

  /** A POST if there is a body. */
  private InputStream open(String path, @Nullable JsonNode body) {
    try {
      HttpURLConnection http =
          (HttpURLConnection) URI.create(url + path).toURL().openConnection(Proxy.NO_PROXY);
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout(CONNECT_MILLIS);
      http.setReadTimeout(READ_MILLIS);
      http.setRequestProperty("Authorization", "Bearer " + token);
      if (body != null) {
        http.setDoOutput(true);
        http.setRequestProperty("Content-Type", "application/json");
        try (OutputStream out = http.getOutputStream()) {
          out.write(Json.write(body, false).getBytes(UTF_8));
        }
      }
      int status = http.getResponseCode();
      if (status / 100 != 2) {
        throw refusal(status, http.getErrorStream());
      }
      return http.getInputStream();
    } catch (ConnectException | UnknownHostException e) {
      throw CommandException.failed("Nothing answers at " + url + ". Is Triage running?");
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private JsonNode json(InputStream answer) {
    try (answer) {
      return Json.read(answer);
    } catch (JsonProcessingException e) {
      throw CommandException.failed("The answer from " + url + " is cut short or not Triage's.");
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private CommandException lost(IOException e) {
    return CommandException.failed("Lost the connection to " + url + ": " + e.getMessage() + ".");
  }

  private CommandException refusal(int status, @Nullable InputStream body) {
    if (status == 401) {
      return CommandException.failed(
          url
              + " refused the token. Check TRIAGE_TOKEN, which may be revoked, or that --data names its data folder.");
    }
    JsonNode error = body == null ? Json.object() : json(body).path("error");
    String words = error.isTextual() ? error.asText() : url + " answered " + status + ".";
    return status == 400 ? CommandException.usage(words) : CommandException.failed(words);
  }
}

package dev.triage.alert;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.util.Json;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A server on loopback that refuses what each vendor's documentation rules out. The first segment
 * of the path names the format.
 */
public final class Vendor implements AutoCloseable {
  public static final String ROUTING_KEY = "0123456789abcdef0123456789abcdef";

  public final Partner server = Partner.start();

  /** The bodies that it has accepted. */
  public final List<JsonNode> accepted = new CopyOnWriteArrayList<>();

  /** The routing key and dedup key of each of PagerDuty's open alerts. */
  public final Set<String> incidents = ConcurrentHashMap.newKeySet();

  public Vendor() {
    server.answer(this::answer);
  }

  public Answer answer(Call call) {
    JsonNode body = Json.read(call.body(), JsonNode.class);
    try {
      require(call.method().equals("POST"), "POST");
      require(call.header("Content-Type").startsWith("application/json"), "JSON");
      int status =
          switch (call.path().split("/", 3)[1]) {
            case "teams" -> teams(call, body);
            case "google-chat" -> googleChat(call, body);
            case "discord" -> discord(call, body);
            case "pagerduty" -> pagerDuty(call, body);
            default -> 200;
          };
      accepted.add(body);
      return Answer.status(status);
    } catch (IllegalArgumentException e) {
      return Answer.status(400).body("Needs " + e.getMessage());
    }
  }

  private static int teams(Call call, JsonNode body) {
    require(call.bytes().length <= 28_000, "at most 28 KB");
    require(body.path("type").asText().equals("message"), "the type message");
    JsonNode attachment = body.at("/attachments/0");
    require(
        attachment.path("contentType").asText().equals("application/vnd.microsoft.card.adaptive"),
        "an Adaptive Card");
    JsonNode card = attachment.path("content");
    require(card.path("type").asText().equals("AdaptiveCard"), "the card's type");
    require(card.path("version").asText().matches("1\\.[2-5]"), "a version with RichTextBlock");
    require(!card.path("body").isEmpty(), "a body");
    for (JsonNode action : card.path("actions")) {
      require(action.path("url").asText().startsWith("http"), "a URL to open");
    }
    return 202;
  }

  private static int googleChat(Call call, JsonNode body) {
    require(call.bytes().length <= 32_000, "at most 32,000 bytes");
    require(body.size() == 1 && !body.path("text").asText().isEmpty(), "text and no unknown name");
    return 200;
  }

  private static int discord(Call call, JsonNode body) {
    int length = body.path("content").asText().length();
    require(length > 0 && length <= 2_000, "content of up to 2,000 characters");
    require(call.header("User-Agent").matches("DiscordBot \\(\\S+, \\S+\\)"), "a user agent");
    return call.target().contains("wait=true") ? 200 : 204;
  }

  private int pagerDuty(Call call, JsonNode body) {
    require(call.bytes().length <= 512_000, "at most 512 KB");
    require(body.path("routing_key").asText().length() == 32, "a routing key");
    String dedupKey = body.path("dedup_key").asText();
    require(!dedupKey.isEmpty() && dedupKey.length() <= 255, "a dedup key");
    String incident = body.path("routing_key").asText() + " " + dedupKey;
    if (body.path("event_action").asText().equals("resolve")) {
      incidents.remove(incident);
      return 202;
    }
    require(body.path("event_action").asText().equals("trigger"), "an action");
    int summary = body.at("/payload/summary").asText().length();
    require(summary > 0 && summary <= 1_024, "a summary of up to 1,024 characters");
    require(!body.at("/payload/source").asText().isEmpty(), "a source");
    require(
        body.at("/payload/severity").asText().matches("critical|error|warning|info"), "a severity");
    body.path("links").forEach(link -> require(!link.path("href").asText().isEmpty(), "an href"));
    incidents.add(incident);
    return 202;
  }

  private static void require(boolean met, String what) {
    if (!met) {
      throw new IllegalArgumentException(what);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}

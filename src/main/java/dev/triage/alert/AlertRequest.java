package dev.triage.alert;

import static java.util.regex.Matcher.quoteReplacement;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Secrets;
import dev.triage.util.Text;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * An alert in the form that its destination takes. A title can name a host that a message chose,
 * and a detail can quote a partner, so each form keeps both from being read as markup.
 */
public record AlertRequest(String uri, Map<String, String> headers, String json) {
  /** With the limit on a condition's text, it keeps Teams and Google Chat far from theirs. */
  private static final int TITLE = 300;

  private static final int DISCORD_CONTENT = 2_000;
  private static final int DISCORD_LINK = 500;
  private static final int DISCORD_NO_LINK_PREVIEWS = 1 << 2;
  private static final int PAGERDUTY_SUMMARY = 1_024;

  /** Only an underscore that begins a word opens italics. */
  private static final Pattern CHAT_MARKUP = Pattern.compile("[*~`<]|(?<![\\p{L}\\p{N}])_");

  public static AlertRequest of(Target target, Alert alert, Secrets secrets) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    switch (target.format()) {
      case JSON -> json(body, alert);
      case TEAMS -> teams(body, alert);
      case GOOGLE_CHAT -> googleChat(body, alert);
      case PAGERDUTY -> pagerDuty(body, alert, target, secrets);
      case DISCORD -> {
        discord(body, alert);
        // Discord may block a client that does not name its library in this form.
        String agent = "DiscordBot (https://camel.apache.org, 4)";
        return new AlertRequest(
            discordUri(target.uri()), Map.of("User-Agent", agent), body.toString());
      }
    }
    return new AlertRequest(target.uri(), Map.of(), body.toString());
  }

  /** In Slack, {@code <!channel>} would wake everyone, and {@code <a|b>} hide a link. */
  private static void json(ObjectNode body, Alert alert) {
    String text = alert.text().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    body.put("text", text).put("mrkdwn", false).put("kind", alert.kind().toString());
    facts(body, alert).put("link", alert.link());
  }

  private static ObjectNode facts(ObjectNode into, Alert alert) {
    return into.put("feed", alert.feed())
        .put("partner", alert.partner())
        .put("reason", alert.reason())
        .put("status", alert.status())
        .put("count", alert.count());
  }

  private static void teams(ObjectNode body, Alert alert) {
    ObjectNode card =
        body.put("type", "message")
            .putArray("attachments")
            .addObject()
            .put("contentType", "application/vnd.microsoft.card.adaptive")
            .putNull("contentUrl")
            .putObject("content")
            .put("$schema", "http://adaptivecards.io/schemas/adaptive-card.json")
            .put("type", "AdaptiveCard")
            .put("version", "1.2");
    ArrayNode blocks = card.putArray("body");
    textRun(blocks, Text.shorten(alert.title(), TITLE))
        .put("weight", "bolder")
        .put("color", alert.kind() == Alert.Kind.OVER ? "good" : "attention");
    textRun(blocks, alert.detail());
    if (!alert.link().isEmpty()) {
      card.putArray("actions")
          .addObject()
          .put("type", "Action.OpenUrl")
          .put("title", "Open the console")
          .put("url", alert.link());
    }
  }

  /** Unlike a TextBlock, it reads no Markdown. Double braces would still call a date function. */
  private static ObjectNode textRun(ArrayNode blocks, String text) {
    return blocks
        .addObject()
        .put("type", "RichTextBlock")
        .putArray("inlines")
        .addObject()
        .put("type", "TextRun")
        .put("text", text.replaceAll("\\{\\{(?=DATE|TIME)", "{ {"));
  }

  /** It has no escapes, so a character that would be markup gives way to its full-width form. */
  private static void googleChat(ObjectNode body, Alert alert) {
    String title =
        CHAT_MARKUP
            .matcher(Text.shorten(alert.title(), TITLE))
            .replaceAll(it -> quoteReplacement(Character.toString(it.group().charAt(0) + 0xFEE0)));
    String detail = codeBlock(alert.detail().replace('<', '＜'));
    body.put("text", ("*" + title + "*" + detail + alert.link()).strip());
  }

  private static void discord(ObjectNode body, Alert alert) {
    String title =
        Text.shorten(alert.title(), TITLE).replaceAll("[\\\\*_~`|<\\[@]|:(?=//)", "\\\\$0");
    String head = "**" + title + "**";
    String link = alert.link().length() > DISCORD_LINK ? "" : alert.link();
    int room = DISCORD_CONTENT - head.length() - link.length() - codeBlock("").length();
    body.put("content", (head + codeBlock(Text.shorten(alert.detail(), room)) + link).strip())
        .put("flags", DISCORD_NO_LINK_PREVIEWS)
        .putObject("allowed_mentions")
        .putArray("parse");
  }

  /**
   * The /slack form of the address cannot turn mentions off. Without {@code wait}, Discord does not
   * report a message that it failed to save.
   */
  private static String discordUri(String written) {
    String uri = written.replaceFirst("^([^?]*)/slack/?(?=\\?|$)", "$1");
    return !uri.startsWith("http") || uri.matches(".*[?&]wait=.*")
        ? uri
        : uri + (uri.contains("?") ? "&" : "?") + "wait=true";
  }

  /** No backtick is left in it to end the block. */
  private static String codeBlock(String text) {
    return "\n```\n" + text.replace('`', '\'') + "\n```\n";
  }

  /** The dedup key is derived, so any instance can resolve what another one triggered. */
  private static void pagerDuty(ObjectNode body, Alert alert, Target target, Secrets secrets) {
    String routingKey = Objects.requireNonNull(target.routingKey()).read();
    secrets.add(routingKey);
    String cause =
        Text.name(32, alert.feed(), alert.partner(), alert.reason(), "" + alert.status());
    boolean over = alert.kind() == Alert.Kind.OVER;
    body.put("routing_key", routingKey)
        .put("event_action", over ? "resolve" : "trigger")
        .put("dedup_key", target.source() + "-" + cause);
    if (over) {
      return;
    }
    ObjectNode payload =
        body.put("client", "Triage")
            .putObject("payload")
            .put("summary", Text.shorten(alert.title(), PAGERDUTY_SUMMARY))
            .put("source", target.source())
            .put("severity", alert.reason().equals(Alert.TEST) ? "info" : "error")
            .put("class", alert.reason());
    facts(payload.putObject("custom_details").put("detail", alert.detail()), alert);
    if (!alert.link().isEmpty()) {
      body.putArray("links").addObject().put("href", alert.link()).put("text", "Open the console");
    }
  }

  @Override
  public String toString() {
    return Secrets.MASK;
  }
}

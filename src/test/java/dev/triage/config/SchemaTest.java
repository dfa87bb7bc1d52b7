package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.policy.Retry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the editors' schema and the settings page to what the parser says that it takes. */
class SchemaTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Has every section that the schema describes. */
  private static final String SAMPLE =
      """
      {"partners": {"x": {"url": "http://x", "retry": {}, "tls": {"trust": "t"},
                          "sign": {"secret": "s"},
                          "rules": [{"status": 400, "then": "transient", "why": "x"}]}},
       "history": {},
       "feeds": {"x": {"retry": {}, "version": "${body}"}},
       "alerts": {"to": [{"url": "http://x", "routing-key": "k"}]}}
      """;

  private static final Map<String, String> AUTH =
      Map.of(
          "basic", "{\"user\": \"u\", \"password\": \"p\"}",
          "header", "{\"name\": \"n\", \"value\": \"v\"}",
          "oauth2",
              "{\"token-url\": \"http://t\", \"client-id\": \"i\", \"client-secret\": \"s\"}");

  private record Part(String pointer, JsonNode schema) {}

  @TempDir Path routes;
  private JsonNode root;
  private final List<Part> parts = new ArrayList<>();

  @BeforeEach
  void findSections() throws IOException {
    root = JSON.readTree(Path.of("docs/triage.schema.json").toFile());
    walk("", root);
    assertThat(parts).hasSize(15);
  }

  private void walk(String pointer, JsonNode node) {
    JsonNode schema = node.has("$ref") ? root.at(node.get("$ref").asText().substring(1)) : node;
    if (schema.has("properties")) {
      parts.add(new Part(pointer, schema));
      schema.get("properties").forEachEntry((key, child) -> walk(pointer + "/" + key, child));
    } else if (schema.has("items")) {
      walk(pointer + "/0", schema.get("items"));
    } else if (schema.has("additionalProperties")) {
      walk(pointer + "/x", schema.get("additionalProperties"));
    }
  }

  private Config load(String pointer, Consumer<ObjectNode> edit) throws IOException {
    ObjectNode file = (ObjectNode) JSON.readTree(SAMPLE);
    String kind = pointer.substring(pointer.lastIndexOf('/') + 1);
    if (AUTH.containsKey(kind)) {
      file.withObject("/partners/x/auth").set(kind, JSON.readTree(AUTH.get(kind)));
    }
    edit.accept(file.withObject(pointer));
    Files.writeString(routes.resolve("triage.yaml"), file.toPrettyString());
    return Config.load(routes, Map.of());
  }

  private String refusal(Part part, Consumer<ObjectNode> edit) {
    return catchThrowable(() -> load(part.pointer, edit)).getMessage();
  }

  private static List<String> listAfter(String lead, String message) {
    assertThat(message).contains(lead);
    String rest = message.substring(message.indexOf(lead) + lead.length());
    return List.of(rest.substring(0, rest.indexOf('.')).split(", "));
  }

  @Test
  void eachSectionHasTheParsersKeysAndThePageNamesThem() throws IOException {
    String page = Files.readString(Path.of("docs/settings.md"));
    for (Part part : parts) {
      List<String> keys = listAfter("here are: ", refusal(part, it -> it.put("zzz", 1)));
      assertThat(part.schema.get("properties").fieldNames())
          .toIterable()
          .containsExactlyInAnyOrderElementsOf(keys);
      keys.forEach(key -> assertThat(page).as("docs/settings.md").contains("`" + key + "`"));
    }
  }

  @Test
  void requiredKeysChoicesAndBoundsAreTheParsers() {
    for (Part part : parts) {
      for (JsonNode key : part.schema.path("required")) {
        assertThat(refusal(part, it -> it.remove(key.asText())))
            .contains("has no `" + key.asText() + "`");
      }
      part.schema.get("properties").forEachEntry((key, value) -> checkValues(part, key, value));
    }
  }

  private void checkValues(Part part, String key, JsonNode schema) {
    JsonNode plain = schema.at("/anyOf/0");
    if (plain.has("enum")) {
      assertThat(listAfter("one of: ", refusal(part, it -> it.put(key, "zzz"))))
          .isEqualTo(plain.get("enum").valueStream().map(JsonNode::asText).toList());
    } else if (plain.has("maximum")) {
      assertThat(refusal(part, it -> it.put(key, -1)))
          .contains("from " + plain.get("minimum") + " to " + plain.get("maximum"));
    }
  }

  @Test
  void writingADefaultChangesNothing() throws IOException {
    for (Part part : parts) {
      for (var key : part.schema.get("properties").properties()) {
        JsonNode value = key.getValue().get("default");
        if (value != null) {
          assertThat(effect(load(part.pointer, it -> it.set(key.getKey(), value))))
              .as(key.getKey())
              .isEqualTo(effect(load(part.pointer, it -> {})));
        }
      }
    }
  }

  private static List<Object> effect(Config config) {
    PartnerConfig partner = config.partners().get(0);
    FeedConfig feed = config.feed("x");
    Retry retry = config.retryFor(feed, partner);
    return List.of(
        retry,
        partner.concurrency(),
        partner.circuitAfter(),
        partner.timeout(),
        Optional.ofNullable(partner.contentType()),
        partner.auth() instanceof Auth.OAuth2 oauth && oauth.inBody(),
        feed.order(),
        feed.reply(),
        config.history(),
        config.alerts().remindAfter());
  }
}

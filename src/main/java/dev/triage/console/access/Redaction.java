package dev.triage.console.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a viewer sees of an answer. An error, a URL or a header can quote a body or a reply, so this
 * lists what is shown and not what is hidden: a new field is hidden until it is added here.
 */
public final class Redaction {
  public static final String HIDDEN = "(hidden)";

  /** A field's name wherever it stands, or PARENT.NAME for one place. */
  private static final Set<String> SHOWN =
      words(
          """
          id name feed partner tenant queue key correlationId state bucket reason outcome standing
          feeds partners tenants shown states holds waiting moved deadLetters order waitsFor backlogNote
          alerts alerts.title alerts.link alerts.kind alertDestinations
          matchingLetters formerLetters letters groups sampleId attempts
          entries outcomes attempts.tenant attempts.method next gaps gaps.cause gaps.why
          source messageId deadAt firstAttemptAt history
          action who counts blockedBy
          """);

  /** A group's id is a hash of a reply, which would confirm a guess. */
  private static final String GROUP_ID = "groups.id";

  private Redaction() {}

  /**
   * Changes the tree in place. In a field that is not listed, text becomes {@link #HIDDEN}, and an
   * object or an array is emptied. Numbers and booleans stay.
   */
  public static JsonNode apply(JsonNode answer) {
    return shown("", answer);
  }

  private static JsonNode shown(String name, JsonNode node) {
    if (node instanceof ObjectNode object) {
      for (var field : object.properties()) {
        String child = field.getKey();
        String path = name + "." + child;
        boolean listed = (SHOWN.contains(child) || SHOWN.contains(path)) && !path.equals(GROUP_ID);
        field.setValue(listed ? shown(child, field.getValue()) : hidden(field.getValue()));
      }
    } else if (node instanceof ArrayNode array) {
      array.forEach(element -> shown(name, element));
    }
    return node;
  }

  private static JsonNode hidden(JsonNode node) {
    if (node instanceof ObjectNode object) {
      return object.removeAll();
    } else if (node instanceof ArrayNode array) {
      return array.removeAll();
    }
    return node.asText().isEmpty() || node.isNull() || node.isNumber() || node.isBoolean()
        ? node
        : TextNode.valueOf(HIDDEN);
  }

  private static Set<String> words(String text) {
    return Arrays.stream(text.strip().split("\\s+")).collect(Collectors.toUnmodifiableSet());
  }
}

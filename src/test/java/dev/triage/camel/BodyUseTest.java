package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.Secrets;
import dev.triage.model.Step;
import dev.triage.model.Step.BodyUse;
import dev.triage.routes.Routes;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whether the reply of the step CALL may be read, which decides whether a large one is kept. */
class BodyUseTest {
  private static final String CHOICE =
      "CALL, choice: { when: [ { simple: '%s', steps: [ %s ] } ] }";
  private static final List<String> UNREAD =
      List.of(
          "CALL",
          "CALL, log: 'Charged ${header.id}', removeHeaders: { pattern: '*' }",
          "CALL, setHeader: { name: a, constant: b }, setBody: { simple: '${header.a}' }, POST",
          "CALL, to: 'http://shop.example/?httpMethod=GET', POST",
          "split: { tokenize: ',', steps: [ CALL ] }, POST",
          "choice: { when: [ { simple: '${body} == 1', steps: [ CALL ] } ], otherwise: { steps: [ POST ] } }",
          CHOICE.formatted("${header.a} == 1", "log: one"));
  private static final List<String> READ =
      List.of(
          "CALL, POST",
          "CALL, log: '${body}'",
          "CALL, to: 'log:reply'",
          "CALL, setHeader: { name: a, jsonpath: $.id }, setBody: { constant: b }",
          "CALL, setBody: { simple: '${jsonpath($.id)}' }",
          "CALL, unmarshal: { json: {} }",
          "CALL, toD: 'http://shop.example/${body}?httpMethod=GET'",
          "loop: { constant: 2, steps: [ CALL ] }",
          "multicast: { steps: [ CALL ] }, POST",
          "filter: { simple: '${header.a} == 1', steps: [ CALL ] }, POST",
          "choice: { when: [ { simple: '${header.a} == 1', steps: [ CALL, POST ] } ] }",
          "choice: { when: [ { simple: '${header.a} == 1', steps: [ log: a ] } ], otherwise: { steps: [ CALL, POST ] } }",
          "doTry: { steps: [ CALL, doFinally: { steps: [ POST ] } ] }",
          CHOICE.formatted("${body} == 1", "log: one"),
          CHOICE.formatted("${header.a} == 1", "POST"),
          CHOICE.formatted("${header.a} == 1", "setBody: { constant: a }") + ", POST");

  @Test
  void aReplyCountsAsReadUnlessEveryLaterStepIsKnownToIgnoreIt(@TempDir Path folder)
      throws Exception {
    List<String> cases = new ArrayList<>(UNREAD);
    cases.addAll(READ);
    for (int i = 0; i < cases.size(); i++) {
      String steps =
          cases
              .get(i)
              .replace("CALL", "to: { id: call" + i + ", uri: 'http://bank.example/' }")
              .replace("POST", "to: 'http://shop.example/'");
      Files.writeString(
          folder.resolve(i + ".camel.yaml"), Rig.route("jms:queue:q" + i, "[ " + steps + " ]"));
    }

    try (Routes routes = Routes.load(folder, Map.of(), new Secrets(), Clock.system())) {
      for (int i = 0; i < cases.size(); i++) {
        String label = "call" + i;
        Step call =
            routes.feed("q" + i).plan().steps().values().stream()
                .filter(step -> step.label().equals(label))
                .findFirst()
                .orElseThrow();
        assertThat(call.bodyAfter() == BodyUse.READ).as(cases.get(i)).isEqualTo(i >= UNREAD.size());
      }
    }
  }
}

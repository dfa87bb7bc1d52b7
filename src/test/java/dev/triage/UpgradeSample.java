package dev.triage;

import static dev.triage.testing.Rig.route;
import static dev.triage.testing.Rig.until;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import dev.triage.testing.Zips;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs a release's jar, which the property {@code triage.jar} names, and kills it in the middle of
 * its work. Its routes, its data folder and the calls that it made go to the zip file named.
 */
public final class UpgradeSample {
  private static final String CHARGE = "- to: '{{env:SHOP}}/bank/a%2Fb?tel=%2B44&op=charge'\n";
  private static final String RECEIPT = "- to: '{{env:SHOP}}/shop/receipt'\n";
  private static final Map<String, String> FEEDS =
      Map.of(
          "escaped", CHARGE + RECEIPT,
          "alike", CHARGE.replace("charge", "reserve") + CHARGE + RECEIPT,
          "parts",
              "- split: { tokenize: ',', steps: [ { to: '{{env:SHOP}}/bank/part' } ] }\n" + RECEIPT,
          "paused", CHARGE + "- to: '{{env:SHOP}}/courier/parcel'",
          "rejected", CHARGE + RECEIPT,
          "unknown", CHARGE + RECEIPT);

  private UpgradeSample() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "sample");
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      partner.answer(UpgradeSample::answer);
      FEEDS.forEach(
          (feed, steps) -> triage.write(feed + ".camel.yaml", route("jms:queue:" + feed, steps)));
      triage.write(
          "triage.yaml",
          """
          partners:
            bank: { url: "{{env:SHOP}}/bank/", idempotent: false }
            shop: { url: "{{env:SHOP}}/shop/", idempotent: true, retry: { first-wait: 10s } }
            courier: { url: "{{env:SHOP}}/courier/", idempotent: true }
          """);
      triage.env("SHOP", partner.url()).start().awaitReady();
      FEEDS.keySet().forEach(feed -> queues.send(feed, feed.equals("parts") ? "a,b" : feed));
      for (String feed : List.of("escaped", "alike", "parts")) {
        until(feed, () -> triage.feed(feed).at("/waiting/0/nextTryAt").isNumber());
      }
      until("the dead letters", () -> triage.get("/api/dlq/list").body().lines().count() == 2);
      until("the pause", () -> triage.partner("courier").path("state").asText().equals("paused"));
      triage.kill();
      Files.write(
          folder.resolve("calls.txt"), partner.calls().stream().map(UpgradeSample::line).toList());
    }
    Zips.pack(folder, Path.of(args[0]));
  }

  private static Answer answer(Call call) {
    if (call.path().startsWith("/bank")) {
      return call.body().equals("unknown")
          ? Answer.hangUp()
          : Answer.status(201).body("paid " + call.body());
    }
    return Answer.status(
        call.path().startsWith("/courier") ? 401 : call.body().equals("paid rejected") ? 422 : 429);
  }

  static String line(Call call) {
    return call.path() + " " + call.body() + " " + call.key();
  }
}

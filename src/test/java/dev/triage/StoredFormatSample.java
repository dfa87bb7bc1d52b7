package dev.triage;

import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Zips;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes a sample of today's stored data to the zip file named. When a format changes, keep a new
 * sample beside the old ones, and never write over one.
 */
public final class StoredFormatSample {
  private StoredFormatSample() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "sample");
    try (Rig rig = new Rig(folder)) {
      fill(rig);
      Files.writeString(
          folder.resolve("keys.txt"),
          rig.partner.calls().stream()
              .map(call -> call.path() + " " + call.body() + " " + call.key() + "\n")
              .collect(Collectors.joining()));
    }
    Zips.pack(folder, Path.of(args[0]));
  }

  private static void fill(Rig rig) {
    rig.env.put("SHOP", rig.partner.url());
    rig.feed(
            "charges",
            "- to: { id: charge, uri: '{{env:SHOP}}/bank/charge' }\n- to: '{{env:SHOP}}/shop/receipt'")
        .feed("prices", "- split: { tokenize: ',', steps: [ { to: '{{env:SHOP}}/shop/price' } ] }")
        .feed("parcels", "- to: '{{env:SHOP}}/courier/parcel'")
        .settings(
            """
            partners:
              bank: { url: "{{env:SHOP}}/bank/", idempotent: false }
              shop: { url: "{{env:SHOP}}/shop/", idempotent: true }
              courier: { url: "{{env:SHOP}}/courier/", idempotent: true }
            feeds:
              prices: { retry: { attempts: 2, first-wait: 3s, jitter: none } }
            """);
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "10 €" -> Answer.status(201).body("charge 77");
              case "20 €" -> Answer.hangUp();
              case "charge 77", "old price" -> Answer.status(422).body("no address");
              case "waiting" -> Answer.status(503);
              case "parcel" -> Answer.status(401);
              default -> Answer.status(200);
            });
    rig.start();
    rig.queues().send("charges", "10 €", Map.of("X-Trace-Id", "t-1", "a.b", 7));
    rig.awaitSettled("charges", 1);
    rig.queues().send("charges", "20 €");
    rig.awaitSettled("charges", 2);
    rig.queues().send("prices", "old price", Map.of("JMSXGroupID", "sku-1"));
    rig.queues().send("prices", "new price", Map.of("JMSXGroupID", "sku-1"));
    rig.awaitSettled("prices", 2);
    rig.queues().send("parcels", "parcel");
    Rig.until("the alerts", () -> rig.triage().alerts().open().size() == 4);
    rig.triage().controls().pause("prices", Rig.TESTER);
    rig.triage().controls().resume("prices", Rig.TESTER);
    rig.queues().send("prices", "sent,waiting");
    Rig.until(
        "the wait",
        () -> rig.status("prices").waiting().stream().anyMatch(w -> w.nextTryAt() != null));
  }
}

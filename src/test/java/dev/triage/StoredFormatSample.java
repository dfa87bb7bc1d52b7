package dev.triage;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;

import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.TokenStore.Token;
import dev.triage.messaging.MemoryBudget;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Zips;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Writes a sample of today's stored data to the zip file named. When a format changes, keep a new
 * sample beside the old ones, and never write over one.
 */
public final class StoredFormatSample {
  static final String VIEWER_TOKEN = "triage_" + "x".repeat(43);
  static final int CRATES = 70;
  static final int CRATE_KEYS = 35;

  private StoredFormatSample() {}

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory(Path.of("target"), "sample");
    try (Rig rig = new Rig(folder)) {
      start(rig);
      addDeadLettersAndPauses(rig);
      addWaitQueue(rig);
      addHolds(rig);
      addRetries(rig);
      String hash = DigestUtils.sha256Hex(VIEWER_TOKEN);
      rig.triage().tokens().add(new Token("dashboard", "viewer", hash, System.currentTimeMillis()));
      rig.stop();
      publish(rig);
      Files.write(
          folder.resolve("keys.txt"),
          rig.partner.calls().stream().map(UpgradeSample::line).toList());
      Files.writeString(folder.resolve("stopped-at.txt"), Instant.now().toString());
    }
    Zips.pack(folder, Path.of(args[0]));
  }

  /** The feeds that format 1's sample has too call SHOP, and the others call DEPOT. */
  private static void start(Rig rig) {
    rig.env.putAll(
        Map.of("SHOP", rig.partner.url(), "DEPOT", rig.partner.url(), "REGION", "north"));
    rig.feed(
            "charges",
            "- to: { id: charge, uri: '{{env:SHOP}}/bank/charge' }\n- to: '{{env:SHOP}}/shop/receipt'")
        .feed("prices", "- split: { tokenize: ',', steps: [ { to: '{{env:SHOP}}/shop/price' } ] }")
        .feed("parcels", "- to: '{{env:SHOP}}/courier/parcel'")
        .feed(
            "crates",
            """
            - setBody: { simple: '${header.n}' }
            - to: '{{env:DEPOT}}/depot/label'
            - setBody: { simple: '${header.n}' }
            - to: '{{env:DEPOT}}/haulier/crate'
            """)
        .feed("accounts", "- to: '{{env:DEPOT}}/depot/account'")
        .feed("bookings", "- to: '{{env:DEPOT}}/hotel/room'\n- to: '{{env:DEPOT}}/depot/booking'")
        .write(
            "news.camel.yaml",
            Rig.route(
                "\"jms:topic:news?selector=region='{{env:REGION}}'\"",
                "- to: '{{env:DEPOT}}/depot/news'"))
        .settings(
            """
            partners:
              bank: { url: "{{env:SHOP}}/bank/", idempotent: false }
              shop: { url: "{{env:SHOP}}/shop/", idempotent: true }
              courier: { url: "{{env:SHOP}}/courier/", idempotent: true }
              depot: { url: "{{env:DEPOT}}/depot/", idempotent: true }
              haulier: { url: "{{env:DEPOT}}/haulier/", idempotent: false, tenant: "${header.account}" }
              hotel: { url: "{{env:DEPOT}}/hotel/", idempotent: true, key-lifetime: 1h }
            feeds:
              prices: { retry: { attempts: 2, first-wait: 1m, jitter: none } }
              bookings: { retry: { first-wait: 1m } }
              accounts: { after-dead-letter: hold }
            """);
    rig.partner.answer(StoredFormatSample::answer);
    rig.start();
  }

  private static Answer answer(Call call) {
    return switch (call.body()) {
      case "10 €" -> Answer.status(201).body("charge 77");
      case "20 €" -> Answer.hangUp();
      case "booking" -> Answer.status(201).body("waiting");
      case "charge 77", "old price", "open A", "open B" -> Answer.status(422).body("no address");
      case "waiting" -> Answer.status(503);
      case "parcel" -> Answer.status(401);
      default -> Answer.status(200);
    };
  }

  private static void addDeadLettersAndPauses(Rig rig) {
    rig.queues().send("charges", "10 €", Map.of("X-Trace-Id", "t-1", "a.b", 7));
    rig.awaitSettled("charges", 1);
    rig.queues().send("charges", "20 €");
    rig.awaitSettled("charges", 2);
    rig.queues().send("prices", "old price", Map.of("JMSXGroupID", "sku-1"));
    rig.queues().send("prices", "new price", Map.of("JMSXGroupID", "sku-1"));
    rig.awaitSettled("prices", 2);
    rig.queues().send("parcels", "parcel");
    until("the alerts", () -> rig.triage().alerts().open().size() == 4);
    rig.triage().controls().pause("prices", TESTER);
    rig.triage().controls().resume("prices", TESTER);
  }

  /** Large messages fill the feed with few, and their padding takes no room in a zip file. */
  private static void addWaitQueue(Rig rig) {
    String padding = "x".repeat((int) MemoryBudget.FEED_BYTES / 100);
    rig.triage().controls().pause("haulier/acme", TESTER);
    rig.queues()
        .sendAll(
            "crates",
            CRATES,
            padding,
            n -> Map.of("n", n, "account", "acme", "JMSXGroupID", "crate-" + n % CRATE_KEYS));
    until(
        "the move",
        () ->
            rig.status("crates").onWaitQueues() > CRATES / 2
                && rig.status("crates").waitingCount() == CRATES);
  }

  /** Both keys are held. A's dead letter is being replayed, so only a marker shows its hold. */
  private static void addHolds(Rig rig) throws InterruptedException {
    for (String key : List.of("A", "B")) {
      rig.queues().send("accounts", "open " + key, Map.of("JMSXGroupID", key));
      rig.queues().send("accounts", "deposit " + key, Map.of("JMSXGroupID", key));
    }
    until("the holds", () -> rig.status("accounts").behindHolds() == 2);
    var holds = rig.status("accounts").holds();
    String id = holds.stream().filter(hold -> "A".equals(hold.key())).findAny().orElseThrow().id();
    rig.triage().controls().pause("accounts", TESTER);
    rig.triage()
        .deadLetters()
        .recovery()
        .replay(
            Selection.of(List.of(id)),
            new Options(0, false, false, null),
            Duration.ofMillis(100),
            TESTER)
        .await(60_000);
    until("the marker", () -> rig.queues().browse("triage.holds.accounts").size() == 1);
  }

  private static void addRetries(Rig rig) {
    rig.queues().send("prices", "sent,waiting");
    rig.queues().send("bookings", "booking");
    for (String feed : List.of("prices", "bookings")) {
      until(feed, () -> rig.status(feed).waiting().stream().anyMatch(w -> w.nextTryAt() != null));
    }
  }

  /** Triage has stopped, so this stays in the subscription. */
  private static void publish(Rig rig) throws JMSException {
    try (Session session = rig.queues().connection().createSession()) {
      Message message = session.createTextMessage("headline");
      message.setStringProperty("region", "north");
      session.createProducer(session.createTopic("news")).send(message);
    }
  }
}

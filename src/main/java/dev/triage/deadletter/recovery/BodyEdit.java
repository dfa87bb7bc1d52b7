package dev.triage.deadletter.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.Secrets;
import dev.triage.deadletter.OriginalMessage;
import dev.triage.deadletter.StoredJson;
import dev.triage.ledger.Audit;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.Body;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.util.Text;

/** Gives a dead letter a new body, once the old one is on record. */
record BodyEdit(Ledger ledger, Secrets secrets, Audit.Actor actor) {
  /** The old body goes into the ledger, which is no place for a larger one. */
  private static final int LARGEST = 4 << 20;

  /** Refuses, with an IllegalArgumentException, what can be refused before a scan. */
  static void check(Body old, byte[] body) {
    if (old.size() > LARGEST || body.length > LARGEST) {
      throw tooLarge();
    } else if (!old.type().equals("bytes")) {
      textOf(body);
    }
  }

  /** A bytes message stays one, and any other becomes text. */
  InboundMessage of(DeadLetter letter, byte[] body) throws BrokerException {
    InboundMessage old = letter.message();
    Body plain = old.preview(LARGEST);
    Body masked = plain.masked(OriginalMessage.maskFor(old, secrets));
    if (!plain.whole()) {
      throw tooLarge();
    } else if (!masked.equals(plain) && new String(body, UTF_8).contains(Secrets.MASK)) {
      throw new IllegalArgumentException(
          "The new body has *** where a credential in the old one is masked. Put the real value"
              + " there.");
    }
    InboundMessage message = old.withBody(plain.type().equals("bytes") ? body : textOf(body));
    ledger.deadLetters().keepEdited(letter.revision().id(), actor.who(), StoredJson.write(masked));
    return message;
  }

  /** The edited message is on its source queue. */
  void finish(String id, InboundMessage message) {
    Body masked = message.preview(LARGEST).masked(OriginalMessage.maskFor(message, secrets));
    ledger.deadLetters().finishEdit(id, StoredJson.write(masked));
  }

  private static String textOf(byte[] body) {
    String text = Text.utf8(body);
    if (text == null) {
      throw new IllegalArgumentException("The new body is not UTF-8 text. Save it as UTF-8.");
    }
    return Text.withoutByteOrderMark(text);
  }

  private static IllegalArgumentException tooLarge() {
    return new IllegalArgumentException(
        "A body over 4 MB cannot be edited. Export the dead letter, send a new message with"
            + " `triage send`, and then discard the dead letter.");
  }
}

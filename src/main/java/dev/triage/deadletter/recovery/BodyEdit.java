package dev.triage.deadletter.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.Secrets;
import dev.triage.deadletter.OriginalMessage;
import dev.triage.deadletter.Text;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Letters;
import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import jakarta.jms.JMSException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Gives a letter a new body, once the old one is on record. */
final class BodyEdit {
  /** The old body goes into the ledger, which is no place for a larger one. */
  private static final int LARGEST = 4 << 20;

  private final Letters letters;
  private final Audit audit;
  private final Secrets secrets;
  private final Audit.Actor actor;

  BodyEdit(Letters letters, Audit audit, Secrets secrets, Audit.Actor actor) {
    this.letters = letters;
    this.audit = audit;
    this.secrets = secrets;
    this.actor = actor;
  }

  /** Refuses, with an IllegalArgumentException, what can be refused before a pass. */
  static void check(Body old, byte[] body) {
    if (old.size() > LARGEST || body.length > LARGEST) {
      throw tooLarge();
    } else if (!old.type().equals("bytes")) {
      textOf(body);
    }
  }

  /** A bytes message stays one, and any other becomes text. */
  InboundMessage of(QueueScan.Letter letter, byte[] body) throws JMSException {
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
    letters.keepEdited(letter.life().id(), actor.who(), Text.json(masked));
    audit.add(actor, "edit", letter.life().id());
    return message;
  }

  private static String textOf(byte[] body) {
    try {
      // An editor's byte-order mark is no part of the text.
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(body))
          .toString()
          .replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("The new body is not UTF-8 text. Save it as UTF-8.", e);
    }
  }

  private static IllegalArgumentException tooLarge() {
    return new IllegalArgumentException(
        "A body over 4 MB cannot be edited. Export the letter, send a new message with `triage"
            + " send`, and discard the letter.");
  }
}

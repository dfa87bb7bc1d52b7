package dev.triage.call;

import dev.triage.partner.ReplyBody;
import java.util.function.Function;
import org.apache.camel.Message;

/** Stands in a message for a reply that is still in its file, until there is memory for it. */
public record LargeReply(ReplyBody body, Function<byte[], Object> decode) {
  Object read() {
    return decode.apply(body.bytes());
  }

  /** Puts the reply in the place of its stand-in, if the message has one. */
  static void load(Message message) {
    if (message.getBody() instanceof LargeReply reply) {
      try (ReplyBody file = reply.body) {
        message.setBody(reply.decode.apply(file.bytes()));
      }
    }
  }
}

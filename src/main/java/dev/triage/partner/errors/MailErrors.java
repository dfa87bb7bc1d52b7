package dev.triage.partner.errors;

import static dev.triage.policy.Thrown.Kind.ACCESS_DENIED;
import static dev.triage.policy.Thrown.Kind.BROKEN_OFF;
import static dev.triage.policy.Thrown.Kind.BUSY;
import static dev.triage.policy.Thrown.Kind.NOT_CONNECTED;
import static dev.triage.policy.Thrown.Kind.REFUSED;

import dev.triage.policy.Thrown.Kind;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.eclipse.angus.mail.smtp.SMTPSenderFailedException;
import org.jspecify.annotations.Nullable;

/** Reads a mail server's error by its reply code. */
final class MailErrors {
  /** Up to the login, Angus Mail gives the server's reply only as text. */
  private static final Pattern REPLY = Pattern.compile("(?:^|, response: )([45]\\d\\d)\\b");

  /** What Angus Mail gives as the reply of a server that has hung up. */
  private static final String HUNG_UP = "[EOF]";

  private MailErrors() {}

  static @Nullable Kind classify(MessagingException e) {
    if (e instanceof SMTPAddressFailedException recipient) {
      return byCode(recipient.getReturnCode());
    }
    if (e instanceof SMTPSenderFailedException sender) {
      return byCode(sender.getReturnCode());
    }
    if (e instanceof SMTPSendFailedException send) {
      return byCode(send.getReturnCode());
    }
    if (e instanceof AuthenticationFailedException) {
      return login(e);
    }
    if (CallPhase.isMailHandshake(e)) {
      Kind refusal = byCode(quotedCode(e));
      return refusal != null ? refusal : NOT_CONNECTED;
    }
    return null;
  }

  /** Whatever goes wrong during AUTH is thrown as a failed login. */
  private static Kind login(MessagingException e) {
    if (byCode(quotedCode(e)) == BUSY) {
      return BUSY;
    }
    Throwable cause = e.getCause();
    boolean brokeOff =
        HUNG_UP.equals(e.getMessage())
            || (cause != null && cause.getCause() instanceof IOException);
    return brokeOff ? NOT_CONNECTED : ACCESS_DENIED;
  }

  /** 0 if there is none. */
  private static int quotedCode(MessagingException e) {
    Matcher reply = REPLY.matcher(String.valueOf(e.getMessage()));
    return reply.find() ? Integer.parseInt(reply.group(1)) : 0;
  }

  /** RFC 5321: 4xx may pass later and 5xx will not. RFC 4954 names the codes for a login. */
  private static @Nullable Kind byCode(int code) {
    if (code == 432 || code == 530 || code == 534 || code == 535 || code == 538) {
      return ACCESS_DENIED;
    }
    return switch (code / 100) {
      case 4 -> BUSY;
      case 5 -> REFUSED;
      default -> code < 0 ? BROKEN_OFF : null;
    };
  }
}

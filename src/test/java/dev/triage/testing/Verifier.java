package dev.triage.testing;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;

/** Checks a call's signature as a receiver would, with the Standard Webhooks library. */
public record Verifier(String secret) {
  /** A signing secret that is always the same for this word. */
  public static String secret(String word) {
    return "whsec_" + Base64.getEncoder().encodeToString(DigestUtils.sha256(word));
  }

  public boolean accepts(Call call) {
    Map<String, List<String>> headers = new HashMap<>();
    call.headers()
        .forEach((name, value) -> headers.put(name.toLowerCase(Locale.ROOT), List.of(value)));
    try {
      new Webhook(secret).verify(call.body(), headers);
      return true;
    } catch (WebhookVerificationException e) {
      return false;
    } catch (EmptyWebhookSecretException e) {
      throw new IllegalArgumentException(e);
    }
  }
}

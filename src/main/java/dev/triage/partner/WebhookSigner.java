package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.Place;
import dev.triage.config.Secrets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.crypto.Mac;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** Signs requests as Standard Webhooks 1.0 defines it, with HMAC-SHA256. */
public final class WebhookSigner {
  public static final String ID = "webhook-id";
  public static final String TIMESTAMP = "webhook-timestamp";
  public static final String SIGNATURE = "webhook-signature";

  private static final int SHORTEST_KEY = 24;
  private static final String FORM =
      " Write whsec_ and the output of `openssl rand -base64 32`. During a rotation, write the new"
          + " secret, a space and the old one.";

  private final List<byte[]> keys = new ArrayList<>();

  /**
   * Takes one secret, or two with a space between them, and has them masked from now on.
   *
   * @throws dev.triage.config.ConfigException if they are not fit to sign with
   */
  WebhookSigner(String written, Place place, Secrets secrets) {
    String[] given = written.split(" +", -1);
    if (given.length > 2) {
      throw place.error("there are more than two signing secrets." + FORM);
    }
    for (String secret : given) {
      String encoded = secret.replaceFirst("^whsec_", "");
      keys.add(decode(encoded, place));
      secrets.add(encoded);
    }
  }

  private static byte[] decode(String encoded, Place place) {
    byte[] key;
    try {
      key = Base64.getDecoder().decode(encoded);
    } catch (IllegalArgumentException e) {
      throw place.error("a signing secret is not in Base64." + FORM);
    }
    if (key.length < SHORTEST_KEY) {
      throw place.error("a signing secret is shorter than " + SHORTEST_KEY + " bytes." + FORM);
    }
    return key;
  }

  /** With a dot in the id, one signature would also fit another id, timestamp and body. */
  public static String idFor(String idempotencyKey) {
    return idempotencyKey.replace("%", "%25").replace(".", "%2E");
  }

  /** The headers for one attempt, which sends exactly these bytes. */
  Map<String, String> headers(String idempotencyKey, Instant now, byte[] body) {
    String id = idFor(idempotencyKey);
    String timestamp = Long.toString(now.getEpochSecond());
    StringJoiner signatures = new StringJoiner(" ");
    for (byte[] key : keys) {
      Mac mac = HmacUtils.getInitializedMac(HmacAlgorithms.HMAC_SHA_256, key);
      mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
      signatures.add("v1," + Base64.getEncoder().encodeToString(mac.doFinal(body)));
    }
    return Map.of(ID, id, TIMESTAMP, timestamp, SIGNATURE, signatures.toString());
  }
}

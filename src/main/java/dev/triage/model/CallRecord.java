package dev.triage.model;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;
import static org.apache.commons.lang3.StringUtils.substringBetween;

import org.jspecify.annotations.Nullable;

/**
 * The ledger's record of a call that must not be made twice. Whoever writes it may make the call.
 *
 * @param letterId the id of the message that made it
 * @param step its {@link CallId#ledgerPath}
 * @param signature tells its step from another that an edit has given the same id
 * @param target a hash of what it writes to; empty if that is not known
 * @param fingerprint tells a copy of that message from another one with the same key. It ends with
 *     the {@link CallId#partMarks}.
 * @param replays how often that message had been replayed
 * @param claim tells this attempt from any other. It may end with what {@link #begun} adds.
 * @param reply null until the call is known to have succeeded, and {@link #LARGE} if it is to be
 *     fetched by itself
 */
public record CallRecord(
    String key,
    String letterId,
    String step,
    String signature,
    String target,
    String fingerprint,
    int replays,
    String claim,
    @Nullable String reply) {
  public static final String LARGE = "";

  /** Takes the place of a large reply once no rerun can need it. */
  public static final String REPLY_DROPPED = "{\"headers\":{},\"form\":\"NOT_KEPT\",\"body\":\"\"}";

  /** Begins the claim of a record that only notes which part had a key. A stored format. */
  public static final String PLACE = "place-";

  /** Empty outside any split part or recipient. */
  public String partMarks() {
    int at = fingerprint.indexOf('/');
    return at < 0 ? "" : fingerprint.substring(at);
  }

  /** The same, with the gate through which its call goes, and when, in milliseconds since 1970. */
  public CallRecord begun(String gate, long at) {
    String whole = claim + "#" + sha256Hex(gate).substring(0, 8) + "@" + at;
    return new CallRecord(
        key, letterId, step, signature, target, fingerprint, replays, whole, reply);
  }

  /** False if the two calls are known to have gone to different partners or tenants. */
  boolean mayShareGateWith(CallRecord other) {
    String own = substringBetween(claim, "#", "@");
    String others = substringBetween(other.claim, "#", "@");
    return own == null || others == null || own.equals(others);
  }

  /** Null in a record of version 0.1.0. */
  public @Nullable Long begunAt() {
    int at = claim.indexOf('@');
    return at < 0 ? null : Long.valueOf(claim.substring(at + 1));
  }
}

package dev.triage.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The order of the dead letters that share a key, and where each queue's keys come from. */
public final class LetterKeys {
  /** The scheme of a feed that keeps no order. */
  public static final String UNORDERED = "";

  /** A dead letter that the delivery of a later message of its key would supersede. */
  public record AtRisk(String id, String keyHash) {}

  // "|| ''" keeps SQLite off the indexes that start with state.
  private static final String AT_RISK =
      "standing <> 'overtaken' AND state || '' IN ('pending', 'open') AND NOT EXISTS (SELECT 1"
          + " FROM key_schemes s WHERE s.source = letters.source AND s.scheme = '')";

  private final Ledger ledger;

  public LetterKeys(Ledger ledger) {
    this.ledger = ledger;
  }

  /**
   * Records where a queue's keys come from. Deliveries under another scheme were noted under other
   * keys or not at all, so an ordered feed can no longer trust its dead letters' standings.
   */
  public void adopt(String source, String scheme) {
    String stored = Ledger.storable(scheme);
    String before =
        ledger.read(
            db ->
                db.select("SELECT scheme FROM key_schemes WHERE source = ?", source)
                    .mapTo(String.class)
                    .findOne()
                    .orElse(null));
    if (!stored.equals(before)) {
      ledger.write(
          db -> {
            db.execute(
                "INSERT INTO key_schemes (source, scheme) VALUES (?, ?)"
                    + " ON CONFLICT (source) DO UPDATE SET scheme = excluded.scheme",
                source,
                stored);
            if (before != null && !scheme.equals(UNORDERED)) {
              Letters.distrust(db, source);
            }
          });
    }
  }

  /** Those of a source queue, in their original order. An unordered feed has none. */
  public List<AtRisk> atRisk(String source) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT id, key_hash FROM letters WHERE source = ? AND key_hash IS NOT NULL AND "
                        + AT_RISK
                        + " ORDER BY place, id",
                    source)
                .map((row, context) -> new AtRisk(row.getString(1), row.getString(2)))
                .list());
  }

  /** The id of a key's first dead letter at risk, if it stood before this place. */
  public @Nullable String firstAtRiskBefore(String keyHash, String place) {
    return ledger.read(
        db ->
            db.select(
                    "SELECT id FROM letters WHERE key_hash = ? AND place < ? AND "
                        + AT_RISK
                        + " ORDER BY place LIMIT 1",
                    keyHash,
                    Ledger.storable(place))
                .mapTo(String.class)
                .findOne()
                .orElse(null));
  }
}

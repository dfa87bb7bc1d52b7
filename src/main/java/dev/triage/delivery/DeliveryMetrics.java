package dev.triage.delivery;

import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import org.jspecify.annotations.Nullable;

/** Hears what feeds do, for metrics. It is called on the delivery path and must not block. */
public interface DeliveryMetrics {
  /** One call was made. The bucket is null if it succeeded. */
  void called(String feed, String partner, @Nullable Bucket bucket, long nanos);

  void delivered(String feed);

  void deadLettered(String feed, Bucket bucket, Reason reason);
}

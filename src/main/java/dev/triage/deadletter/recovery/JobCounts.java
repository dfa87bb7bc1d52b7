package dev.triage.deadletter.recovery;

import dev.triage.deadletter.StoredJson;
import java.util.ArrayList;
import java.util.List;

/** What a job has done so far, in dead letters unless it says otherwise. */
public final class JobCounts {
  static final int MOST_NAMED = 20;

  /** Chosen when the job began. */
  public long selected;

  /** Looked at on the queue, chosen or not, counting each lap. */
  public long read;

  /**
   * Moved back to their source queues. Each is then delivered, failed, superseded, returned or
   * waiting.
   */
  public long replayed;

  public long delivered;
  public long failed;
  public long superseded;
  public long waiting;

  /** Replayed, and put back untried, because an earlier dead letter of the key is on the queue. */
  public long returned;

  /** Chosen and left in place, because an earlier dead letter of the key stays on the queue. */
  public long blocked;

  /**
   * The ids of the first few such earlier dead letters, which are to be replayed or discarded
   * first.
   */
  public List<String> blockedBy = new ArrayList<>();

  /** For a new body: the calls that have finished, and are not made again. */
  public long finishedCalls;

  /** For a new body: the calls that keep a key under which the partner may have the old one. */
  public long pinnedCalls;

  /** Chosen and left in place, because the outcome of a call is unknown and was not confirmed. */
  public long unconfirmed;

  /** Chosen and left in place, because the ledger cannot tell whether they are superseded. */
  public long unsure;

  /** Chosen and left in place, because nothing says which queue they came from. */
  public long sourceless;

  public long discarded;

  /** Chosen, and no longer on the queue when the scan came. */
  public long gone;

  /** Chosen, and not seen by a scan while another consumer had some of the queue. */
  public long unreached;

  /** Chosen by age for a discard, and left in place because they hold their keys. */
  public long spared;

  /** On the queue, and new to the index. */
  public long indexed;

  /** In the index, and not on the queue. */
  public long missing;

  /** Duplicates, which were removed. */
  public long spare;

  void nameBlocker(String id) {
    if (blockedBy.size() < MOST_NAMED && !blockedBy.contains(id)) {
      blockedBy.add(id);
    }
  }

  JobCounts copy() {
    return StoredJson.MAPPER.convertValue(this, JobCounts.class);
  }
}

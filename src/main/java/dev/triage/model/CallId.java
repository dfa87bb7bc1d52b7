package dev.triage.model;

import java.util.function.Supplier;

/**
 * Names one call of a message, the same on every retry, rerun and replay. {@link CallKeys} derives
 * its keys. All of it is stored.
 *
 * @param path the ids of the steps around the call. It names the call's attempts and its key.
 * @param ledgerPath names the call's record. See {@link Step#ledgerId}.
 * @param signature the {@link StepSignature} of each step in the path
 * @param partMarks a hash of each split part and recipient that the call is in, each after a slash.
 *     Few calls need them, so they are computed on demand.
 * @param lookedUp whether it is in a list that a reply may have made, which may differ on a rerun
 */
public record CallId(
    String path,
    String ledgerPath,
    String signature,
    Supplier<String> partMarks,
    boolean lookedUp) {

  /**
   * Whether a verify route makes it. Such a call only asks, so it is never recorded or verified.
   */
  public boolean isInVerification() {
    return Step.isInVerification(path);
  }

  /** Whether a bean sends it. All that one bean sends share a path, and differ in the ledger. */
  public boolean isSentByCode() {
    return path.isEmpty() || path.split("/", -1).length != ledgerPath.split("/", -1).length;
  }
}

package dev.triage.model;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import java.util.List;

/**
 * One step of a route, in whatever language that is written.
 *
 * @param id stays the same through edits elsewhere in the route, since idempotency keys hang on it
 * @param ledgerId the id, and for one of several calls that are known only by their order, a mark
 *     that changes with that order. So none of them takes another's record after an edit.
 * @param signature see {@link StepSignature}
 * @param within the id of the split or loop around it, which comes before it in a path. Without one
 *     it is {@link #IN_HANDLER}, {@link #IN_SUB_ROUTE}, or empty in a feed's own route.
 * @param tried whether it stands in a doTry, where the route wants its failure at once
 * @param unwatched whether Camel leaves it without an error handler
 * @param bodyAfter what its route does with the body that it leaves
 * @param headersSet the headers that it sets by name
 */
public record Step(
    String id,
    String ledgerId,
    String signature,
    String within,
    String label,
    Kind kind,
    boolean tried,
    Branches branches,
    boolean unwatched,
    BodyUse bodyAfter,
    List<String> headersSet) {

  public enum Kind {
    /** Leaves no trace in the path of the steps within it. */
    PLAIN,
    CALL,
    SPLIT,
    LOOP,
    RECIPIENTS,
    /** Calls endpoints one after another, as the message directs. */
    SLIP,
    /** What it starts is not waited for. */
    DETACHED
  }

  public enum BodyUse {
    READ,
    /** It is replaced or dropped before any step reads it. */
    DROPPED,
    /** It is still the body, and unread, when the route or the steps in question end. */
    LEFT
  }

  /** Marks the ids of steps that stand in no route. */
  public static final String IMPLIED = "~";

  /** Begins the id of what stands around a verify route's steps. No hash begins with a v. */
  private static final String VERIFYING = IMPLIED + "v";

  /** Marks the ids of the steps of an onException. */
  public static final String HANDLING = "!";

  public static final String IN_HANDLER = "handler";
  public static final String IN_SUB_ROUTE = "direct";

  /** What stands around a route's own steps. */
  public static final Step ROUTE = of("", "", "", Kind.PLAIN);

  /** What stands around the steps of a partner's fallback route. */
  public static final Step FALLBACK = implied("fallback", "", "fallback");

  /** A call that stands in no route. The mark may be empty. */
  public static Step implied(String name, String mark, String label) {
    String id = IMPLIED + sha256Hex(name).substring(0, 12);
    return of(id, id + mark, label, Kind.CALL);
  }

  /** What stands around one run of a verify route. Its failures do not fail the message. */
  public static Step verification(String name) {
    String id = VERIFYING + sha256Hex(name).substring(0, 12);
    return new Step(
        id, id, "", "", "verify", Kind.CALL, true, Branches.NONE, false, BodyUse.READ, List.of());
  }

  public static boolean isInVerification(String path) {
    return path.contains(VERIFYING);
  }

  private static Step of(String id, String ledgerId, String label, Kind kind) {
    return new Step(
        id, ledgerId, "", "", label, kind, false, Branches.NONE, false, BodyUse.READ, List.of());
  }

  /** The id in one segment of a path. */
  static String idIn(String segment) {
    return segment.split("[.:]", 2)[0];
  }
}

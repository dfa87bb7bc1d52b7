package dev.triage.routes;

import dev.triage.camel.CamelFeed;
import dev.triage.config.Place;
import dev.triage.delivery.FeedPlan;
import dev.triage.model.Repeat;
import dev.triage.partner.Partner;
import java.util.List;
import java.util.Map;

/**
 * What a feed will do, as far as its route shows without a message.
 *
 * @param adopted how each thing that Triage takes over from the route was read, with its place
 * @param notes what the author's choices give up, each with its place
 * @param keySources of the calls that may carry a key which the route sets
 */
public record FeedOutline(
    CamelFeed route,
    List<Call> calls,
    List<String> adopted,
    List<String> notes,
    Map<Call, KeySource> keySources) {
  /** Who chooses a call's idempotency key. */
  public enum KeySource {
    TRIAGE,
    ROUTE,
    /** The route, which gives the same key to different calls. */
    SHARED
  }

  /**
   * A step that calls a partner.
   *
   * @param method empty if the endpoint is not HTTP
   * @param uri with credentials masked and expressions as written
   * @param repeated whether it stands in a split or a loop, and so may be many calls
   * @param inVerifyRoute whether it asks about another call, and so is not verified itself
   */
  public record Call(
      String method,
      String uri,
      Partner partner,
      Repeat repeat,
      boolean repeated,
      boolean inVerifyRoute,
      Place place) {
    /** Whether it is made again when its outcome is unknown. */
    public boolean isSafeToRepeat() {
      return repeat != Repeat.NEVER;
    }
  }

  public FeedPlan plan() {
    return route.plan();
  }

  public KeySource keySource(Call call) {
    return keySources.getOrDefault(call, KeySource.TRIAGE);
  }
}

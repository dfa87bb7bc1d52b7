package dev.triage.routes;

import dev.triage.camel.CamelFeed;
import dev.triage.config.Place;
import dev.triage.delivery.FeedPlan;
import dev.triage.model.Repeat;
import dev.triage.partner.Partner;
import java.util.List;

/**
 * What a feed will do, as far as its route shows without a message.
 *
 * @param notes what the author's choices give up, each with its place
 */
public record FeedOutline(CamelFeed route, List<Call> calls, List<String> notes) {
  /**
   * A step that calls a partner.
   *
   * @param method empty if the endpoint is not HTTP
   * @param uri with credentials masked and expressions as written
   * @param repeated whether it stands in a split or a loop, and so may be many calls
   */
  public record Call(
      String method, String uri, Partner partner, Repeat repeat, boolean repeated, Place place) {
    /** Whether it is made again when its outcome is unknown. */
    public boolean isSafeToRepeat() {
      return repeat != Repeat.NEVER;
    }
  }

  public FeedPlan plan() {
    return route.plan();
  }
}

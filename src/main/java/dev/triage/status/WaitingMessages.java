package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.PartnerStatus;
import dev.triage.model.RetryState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says who waits for what, and until when. */
public final class WaitingMessages {
  private final List<FeedStatus.Waiting> shown = new ArrayList<>();
  private final Map<String, PartnerStatus> gates;
  private int count;

  /** Counts all that wait, and describes the oldest that match the search, up to the limit. */
  WaitingMessages(
      List<Dispatcher.Seen> held,
      List<PartnerStatus> partners,
      @Nullable String search,
      int limit) {
    this.gates = partners.stream().collect(Collectors.toMap(PartnerStatus::name, gate -> gate));
    for (Dispatcher.Seen seen : held) {
      RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
      if (wait != null || seen.run() == null) {
        count++;
        if (shown.size() < limit && matches(seen.held(), search)) {
          shown.add(describe(seen, wait));
        }
      }
    }
  }

  private static boolean matches(PendingMessage held, @Nullable String search) {
    String key = held.keys.entity();
    return search == null
        || (key != null && key.contains(search))
        || held.origin.id().equals(search)
        || held.origin.correlationId().contains(search);
  }

  private FeedStatus.Waiting describe(Dispatcher.Seen seen, RouteRun.@Nullable Wait wait) {
    PendingMessage held = seen.held();
    RetryState progress = held.calls.latest();
    String partner = progress.partner().isEmpty() ? null : progress.partner();
    String what;
    if (wait == null) {
      what =
          seen.ahead() == null
              ? "its feed to go on"
              : "an earlier message of its key, " + seen.ahead().origin.id();
    } else if (wait.gate != null) {
      partner = wait.gate;
      what = atGate(partner);
    } else {
      what = wait.what;
    }
    return new FeedStatus.Waiting(
        held.origin.id(),
        held.origin.correlationId(),
        held.keys.entity(),
        what,
        partner,
        progress.lastError(),
        progress.attempts(),
        progress.allowed(),
        wait == null ? null : wait.until,
        seen.behind());
  }

  private String atGate(String partner) {
    PartnerStatus gate = gates.get(partner);
    return switch (gate == null ? "" : gate.state()) {
      case "paused" -> partner + ", which is paused";
      case "circuit-open" -> partner + ", whose circuit is open";
      default -> "its turn at " + partner;
    };
  }

  int count() {
    return count;
  }

  List<FeedStatus.Waiting> shown() {
    return shown;
  }
}

package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.PartnerStatus;
import dev.triage.model.RetryState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says who waits for what, and until when: how many wait, and the oldest of them. */
record WaitingMessages(int count, List<FeedStatus.Waiting> shown) {
  /** Counts all that wait, and describes the oldest that match the search, up to the limit. */
  static WaitingMessages among(
      Dispatcher dispatcher, List<PartnerStatus> partners, @Nullable String search, int limit) {
    List<FeedStatus.Waiting> shown = new ArrayList<>();
    int count = 0;
    for (Dispatcher.Snapshot seen : dispatcher.snapshot()) {
      RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
      if (wait != null || seen.run() == null) {
        count++;
        if (shown.size() < limit && matches(seen.message(), search)) {
          shown.add(describe(seen, dispatcher.holderOf(seen.message()), wait, partners));
        }
      }
    }
    return new WaitingMessages(count, shown);
  }

  private static boolean matches(PendingMessage message, @Nullable String search) {
    String key = message.keys().entity();
    return search == null
        || (key != null && key.contains(search))
        || message.origin.id().equals(search)
        || message.origin.correlationId().contains(search);
  }

  private static FeedStatus.Waiting describe(
      Dispatcher.Snapshot seen,
      @Nullable String holder,
      RouteRun.@Nullable Wait wait,
      List<PartnerStatus> partners) {
    PendingMessage message = seen.message();
    RetryState retries = message.calls.latest();
    String partner = retries.partner().isEmpty() ? null : retries.partner();
    String what;
    if (wait == null && holder != null) {
      what = "the dead letter " + holder + ", which holds its key";
    } else if (wait == null) {
      what =
          seen.ahead() == null
              ? "its feed to continue"
              : "an earlier message of its key, " + seen.ahead().origin.id();
    } else if (wait.gate != null) {
      partner = wait.gate;
      what = atGate(partner, partners);
    } else {
      what = wait.what;
    }
    return new FeedStatus.Waiting(
        message.origin.id(),
        message.origin.correlationId(),
        message.keys().entity(),
        what,
        partner,
        retries.lastError(),
        retries.attempts(),
        retries.allowed(),
        wait == null ? null : wait.until,
        seen.behind());
  }

  private static String atGate(String partner, List<PartnerStatus> partners) {
    PartnerStatus gate =
        partners.stream().filter(it -> it.name().equals(partner)).findAny().orElse(null);
    return switch (gate == null ? PartnerStatus.State.OK : gate.state()) {
      case PAUSED -> partner + ", which is paused";
      case CIRCUIT_OPEN -> partner + ", whose circuit is open";
      default -> "its turn at " + partner;
    };
  }
}

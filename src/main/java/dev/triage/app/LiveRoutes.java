package dev.triage.app;

import dev.triage.alert.Alerts;
import dev.triage.camel.CamelAlertSender;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.history.DeliveryHistory;
import dev.triage.routes.RouteFolder;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The version of the routes that runs. A saved edit is built in full before it replaces it. */
final class LiveRoutes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveRoutes.class);

  /** How many mistakes the status and an alert give. */
  private static final int MOST_SHOWN = 10;

  private final Supplier<Routes> load;
  private final Path folder;
  private final Secrets secrets;

  private final RunningFeeds feeds;
  private final Alerts alerts;
  private final DeliveryHistory history;
  private final Clock clock;
  private volatile Routes running;
  private volatile @Nullable String problem;

  /** Each is a RouteFolder, or why the folder could not be read. */
  private Object lastSeen;

  private Object lastTried;
  private boolean closed;

  LiveRoutes(
      Routes first,
      Supplier<Routes> load,
      Path folder,
      Secrets secrets,
      RunningFeeds feeds,
      DeliveryHistory history,
      Alerts alerts,
      Clock clock) {
    this.running = first;
    this.load = load;
    this.folder = folder;
    this.secrets = secrets;

    this.feeds = feeds;
    this.alerts = alerts;
    this.history = history;
    this.clock = clock;
    this.lastSeen = first.files;
    this.lastTried = first.files;
  }

  void start() throws InterruptedException {
    takeOver(running, List.of());
  }

  @Nullable String problem() {
    return problem;
  }

  /** Acts on a change once it has stood from one look to the next: an editor may be mid-save. */
  synchronized void look() {
    Object before = lastSeen;
    lastSeen = read();
    if (closed || lastSeen.equals(lastTried) || !lastSeen.equals(before)) {
      return;
    }
    lastTried = lastSeen;
    Routes edited;
    try {
      if (lastSeen instanceof RouteFolder files) {
        files.checkKeeps(running.files);
      }
      edited = load.get();
    } catch (ConfigException e) {
      List<String> all = e.mistakes().stream().map(it -> secrets.mask(it.toString())).toList();
      all.forEach(it -> LOG.error("The edit is not applied, and the routes run as before. {}", it));
      problem =
          all.size() <= MOST_SHOWN
              ? String.join(" ", all)
              : String.join(" ", all.subList(0, MOST_SHOWN))
                  + " The log has "
                  + (all.size() - MOST_SHOWN)
                  + " more.";
      return;
    }
    if (!edited.files.equals(lastSeen) || !read().equals(lastSeen)) {
      edited.close(); // The files changed during the load, which may have got half of an edit.
      lastTried = "";
      return;
    }
    swapIn(edited);
  }

  private Object read() {
    try {
      return RouteFolder.read(folder);
    } catch (ConfigException e) {
      return Objects.requireNonNull(e.getMessage());
    }
  }

  private void swapIn(Routes edited) {
    Routes replaced = running;
    replaced.stopPlainRoutes();
    running = edited;
    try {
      takeOver(edited, notesOf(replaced));
      LOG.info("The edited routes are running.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    alerts.awaitEarlierSends(Duration.ofSeconds(10));
    replaced.close();
  }

  private void takeOver(Routes routes, List<String> saidBefore) throws InterruptedException {
    notesOf(routes).stream().filter(note -> !saidBefore.contains(note)).forEach(LOG::warn);
    alerts.configure(
        routes.config().alerts(), new CamelAlertSender(routes.camel(), secrets, clock));
    history.configure(routes.config().history());
    problem = routes.startPlainRoutes();
    if (problem != null) {
      LOG.error("{}", problem);
    }
    feeds.adopt(routes);
  }

  private static List<String> notesOf(Routes routes) {
    return Stream.concat(
            routes.notes().stream(), routes.feeds().stream().flatMap(feed -> feed.notes().stream()))
        .distinct()
        .toList();
  }

  /** The feeds stop first, since their calls in flight still need Camel. */
  @Override
  public synchronized void close() {
    closed = true;
    feeds.close();
    alerts.close();
    running.close();
  }
}

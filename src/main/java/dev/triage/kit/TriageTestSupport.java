package dev.triage.kit;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.core.joran.util.ConfigurationWatchListUtil;
import dev.triage.app.Logging;
import dev.triage.config.Secrets;
import dev.triage.policy.Durations;
import dev.triage.sandbox.DeadLetter;
import dev.triage.sandbox.Event;
import dev.triage.sandbox.QueuedMessage;
import dev.triage.sandbox.ReplayOption;
import dev.triage.sandbox.Reply;
import dev.triage.sandbox.Request;
import dev.triage.sandbox.Sandbox;
import dev.triage.sandbox.SandboxOptions;
import dev.triage.sandbox.ScriptedPartner;
import dev.triage.util.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.support.SimpleRegistry;
import org.apache.camel.test.junit5.CamelContextConfiguration;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.apache.camel.test.junit5.util.CamelContextTestHelper;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/**
 * The base of a test of a routes folder. Each test gets the folder on Triage's real engine, with an
 * empty broker and ledger, scripted partners, and a clock that only the test moves. A method that
 * acts returns when nothing more can happen until the clock moves, so no test has to wait.
 */
public abstract class TriageTestSupport extends CamelTestSupport {
  private static final int EVENTS_SHOWN = 60;

  private final Secrets secrets = new Secrets();
  private @Nullable Sandbox sandbox;

  protected TriageTestSupport() {
    // Without a configuration, Logback would print every library's debug lines.
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback
        && ConfigurationWatchListUtil.getMainWatchURL(logback) == null) {
      Logging.setUp(false, secrets);
    }
  }

  /** Relative to the working directory, which under Maven is the project's. */
  protected Path routesFolder() {
    return Path.of("routes");
  }

  /** What {@code {{env:NAME}}} reads. The variables of the process are not used. */
  protected Map<String, String> environment() {
    return Map.of();
  }

  /** The names of the partners that are really called. */
  protected Set<String> realPartners() {
    return Set.of();
  }

  protected Instant startTime() {
    return Instant.parse("2030-01-01T00:00:00Z");
  }

  /** By its name in triage.yaml. One that is not listed there goes by its host, or its scheme. */
  protected final ScriptedPartner partner(String name) {
    return sandbox().partner(name);
  }

  protected static Reply status(int status) {
    return Reply.status(status);
  }

  protected static Reply ok() {
    return Reply.ok();
  }

  protected static Reply refused() {
    return Reply.refused();
  }

  protected static Reply timeout() {
    return Reply.timeout();
  }

  protected static Reply disconnected() {
    return Reply.disconnected();
  }

  protected static Reply exception(Exception thrown) {
    return Reply.exception(thrown);
  }

  /** Sends a String, a byte array or a Map to the feed with this name. */
  protected final void send(String feed, Object body) {
    send(feed, body, Map.of());
  }

  /** The headers are properties, or JMS headers such as JMSXGroupID and JMSReplyTo. */
  protected final void send(String feed, Object body, Map<String, ?> headers) {
    sandbox().send(feed, body, headers);
  }

  /** Sends a message to every feed of a topic whose selector it matches. */
  protected final void publish(String topic, Object body) {
    publish(topic, body, Map.of());
  }

  protected final void publish(String topic, Object body, Map<String, ?> headers) {
    sandbox().publish(topic, body, headers);
  }

  /** Moves the clock, and runs each retry at its own time. */
  protected final void advance(Duration time) {
    sandbox().advance(time);
  }

  /** Moves the clock until no message waits for it. One may still wait for an operator. */
  protected final void advanceUntilIdle() {
    sandbox().advanceUntilIdle();
  }

  protected final Instant now() {
    return sandbox().now();
  }

  /** The calls to all partners, in order. */
  protected final List<Request> requests() {
    return sandbox().events(Event.Call.class).stream().map(Event.Call::request).toList();
  }

  /** The wait that the engine chose after each failed attempt, in order. */
  protected final List<Duration> waits() {
    return sandbox().events(Event.Retry.class).stream().map(Event.Retry::delay).toList();
  }

  /** How many messages all feeds have delivered. */
  protected final int delivered() {
    return sandbox().delivered();
  }

  /** A sentence for each message that is neither delivered nor dead-lettered. */
  protected final List<String> waiting() {
    return sandbox().waiting();
  }

  /** What is on a queue now, such as one that a route sends to or a JMSReplyTo. */
  protected final List<QueuedMessage> queue(String name) {
    return sandbox().queue(name);
  }

  protected final List<DeadLetter> deadLetters() {
    return sandbox().deadLetters();
  }

  /** The only dead letter. Fails the test if there is none, or several. */
  protected final DeadLetter deadLetter() {
    List<DeadLetter> all = deadLetters();
    if (all.size() != 1) {
      String hint = waiting().stream().findFirst().map(" "::concat).orElse("");
      throw new AssertionError(
          "Expected one dead letter, but there are %d.%s".formatted(all.size(), hint));
    }
    return all.get(0);
  }

  /** Fails the test, with the reason, if {@code triage dlq replay} would not send it. */
  protected final void replay(DeadLetter letter, ReplayOption... options) {
    sandbox().replay(letter, List.of(options));
  }

  protected final void discard(DeadLetter letter) {
    sandbox().discard(letter);
  }

  /** The name is of a feed, a partner or a tenant, as for {@code triage pause}. */
  protected final void pause(String name) {
    sandbox().pause(name);
  }

  protected final void resume(String name) {
    sandbox().resume(name);
  }

  private Sandbox sandbox() {
    return Objects.requireNonNull(
        sandbox, "The routes run only during a test and its @BeforeEach.");
  }

  @Override
  protected final CamelContext createCamelContext() throws Exception {
    SimpleRegistry beans = new SimpleRegistry();
    camelContextConfiguration().registryBinder().bindToRegistry(beans);
    var options =
        new SandboxOptions(
            routesFolder(),
            environment(),
            realPartners(),
            beans,
            startTime(),
            false,
            request -> request.method().isEmpty() ? ok() : ok().body("{}"),
            this::copyToMock,
            this::beforeLoad);
    sandbox = Sandbox.start(options, secrets);
    return sandbox.camel();
  }

  /** Camel would apply these settings to the context that it is given, whose routes run by then. */
  private void beforeLoad(CamelContext camel) {
    CamelContextConfiguration settings = camelContextConfiguration();
    Properties overrides = settings.useOverridePropertiesWithPropertiesComponent();
    if (overrides != null) {
      camel.getPropertiesComponent().setOverrideProperties(overrides);
    }
    try {
      CamelContextTestHelper.enableAutoMocking(
          camel, settings.mockEndpoints(), settings.mockEndpointsAndSkip());
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
    settings
        .withRegistryBinder(registry -> {})
        .withMockEndpoints(null)
        .withMockEndpointsAndSkip(null);
    camel
        .getCamelContextExtension()
        .registerEndpointCallback(
            (uri, endpoint) -> {
              if (endpoint instanceof MockEndpoint mock) {
                mock.setResultWaitTime(1); // Nothing arrives while an assertion waits.
              }
              return endpoint;
            });
  }

  private void copyToMock(Request request) {
    MockEndpoint mock = context.getEndpoint("mock:" + request.partner(), MockEndpoint.class);
    Exchange exchange = mock.createExchange();
    exchange.getIn().setHeaders(new HashMap<>(request.headers()));
    exchange
        .getIn()
        .setBody(Objects.requireNonNullElse(Text.utf8(request.bytes()), request.bytes()));
    if (!request.method().isEmpty()) {
      exchange.getIn().setHeader(Exchange.HTTP_METHOD, request.method());
      exchange.getIn().setHeader(Exchange.HTTP_URL, request.url());
    }
    try {
      mock.handle(exchange);
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  /** The routes come from {@link #routesFolder}. One that was added here would not be a feed. */
  @Override
  protected final RoutesBuilder[] createRouteBuilders() {
    return new RoutesBuilder[0];
  }

  @Override
  protected final RoutesBuilder createRouteBuilder() throws Exception {
    return super.createRouteBuilder();
  }

  @Override
  public final void beforeTestExecution(ExtensionContext test) throws Exception {
    super.beforeTestExecution(test);
    if (test.getTestInstanceLifecycle().orElse(null) == TestInstance.Lifecycle.PER_CLASS) {
      throw new IllegalStateException("Each test starts its own Triage. Remove @TestInstance.");
    }
  }

  /** Fails a test whose scripts were not used up, and adds the history to any failure. */
  @Override
  public final void afterTestExecution(ExtensionContext test) throws Exception {
    super.afterTestExecution(test);
    if (test.getExecutionException().isPresent()) {
      test.getExecutionException().get().addSuppressed(new History(history()));
      return;
    }
    try {
      sandbox().requireScriptsUsed();
    } catch (AssertionError e) {
      e.addSuppressed(new History(history()));
      throw e;
    }
  }

  /** The latest events, one a line, and then the messages that are left. */
  protected final String history() {
    List<Event> events = sandbox().events(Event.class);
    StringBuilder text =
        new StringBuilder(events.isEmpty() ? "Nothing has happened." : "What happened:");
    for (Event event : events.subList(Math.max(0, events.size() - EVENTS_SHOWN), events.size())) {
      text.append("\n%10s  %s".formatted(Durations.text(event.at()), event.summary()));
    }
    waiting().stream().limit(EVENTS_SHOWN).forEach(line -> text.append("\n  ").append(line));
    deadLetters().stream().limit(EVENTS_SHOWN).forEach(line -> text.append("\n  ").append(line));
    return text.toString();
  }

  @AfterEach
  protected final void stopTriage() {
    if (sandbox != null) {
      sandbox.close();
    }
  }

  /** Has no stack trace, so that a report shows only its text. */
  private static final class History extends Exception {
    private static final long serialVersionUID = 1L;

    History(String text) {
      super(text, null, false, false);
    }
  }
}

package dev.triage.routes;

import dev.triage.camel.CamelAlertSender;
import dev.triage.camel.FeedSupport;
import dev.triage.camel.Surroundings;
import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.mapping.Mapping;
import dev.triage.camel.uri.EndpointSteps;
import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.Spelling;
import dev.triage.partner.Partners;
import dev.triage.routes.adoption.Adoption;
import dev.triage.routes.adoption.JmsBeans;
import dev.triage.routes.check.HostKeys;
import dev.triage.routes.check.UnreadParts;
import dev.triage.routes.language.RouteFile;
import dev.triage.routes.language.RouteProperties;
import dev.triage.routes.language.UriParameters;
import dev.triage.util.Clock;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Properties;
import org.apache.camel.CamelContext;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.FailedToStartRouteException;
import org.apache.camel.main.BaseMainSupport;
import org.apache.camel.main.Main;
import org.apache.camel.main.MainListenerSupport;
import org.apache.camel.main.SimpleMainShutdownStrategy;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.ResourceLoader;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;

/**
 * One version of a routes folder, checked and built in a Camel Main of its own. Loading touches no
 * message and needs no broker, so a broken version can be turned down while the last one runs.
 */
public final class Routes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

  public final RouteFolder files;
  private Config config;
  private Partners partners;
  private final Surroundings surroundings;
  private final Mistakes mistakes;
  private final UnreadParts unread;
  private final Main main = new Main();
  private final RouteIds ids = new RouteIds();
  private final List<String> notes = new ArrayList<>();
  private final List<RouteDefinition> plain = new ArrayList<>();
  private List<FeedOutline> feeds = List.of();
  private @Nullable RouteLoader loader;

  /** Whether a part that Camel could not read has been taken out, to find further mistakes. */
  private boolean readAgain;

  private Routes(
      RouteFolder files,
      Config config,
      Partners partners,
      Surroundings surroundings,
      Mistakes mistakes,
      UnreadParts unread) {
    this.unread = unread;
    this.surroundings = surroundings;
    this.mistakes = mistakes;
    this.files = files;
    this.config = config;
    this.partners = partners;
  }

  /** For commands that only look. Throws ConfigException with every mistake. */
  public static Routes load(Path folder, Map<String, String> env, Secrets secrets, Clock clock) {
    return load(folder, env, secrets, clock, new CachingConnectionFactory());
  }

  public static Routes load(
      Path folder,
      Map<String, String> env,
      Secrets secrets,
      Clock clock,
      ConnectionFactory broker) {
    return load(folder, env, secrets, clock, broker, Surroundings.REAL);
  }

  public static Routes load(
      Path folder,
      Map<String, String> env,
      Secrets secrets,
      Clock clock,
      ConnectionFactory broker,
      Surroundings surroundings) {
    // The files are read first, so that an edit made during the load shows as a change after it.
    List<Path> unused = new ArrayList<>();
    Mistakes mistakes = new Mistakes();
    RouteFolder files = RouteFolder.read(folder, unused, mistakes);
    UnreadParts unread = new UnreadParts(files.routeFiles(folder), mistakes.isEmpty(), mistakes);
    mistakes.check(() -> requireRoutes(folder, files, mistakes));
    Config config = Config.load(folder, env, mistakes);
    config.alerts().addSecretsTo(secrets);
    while (true) {
      Partners partners =
          new Partners(config, secrets, clock, surroundings.partners(), mistakes::add);
      Routes routes = new Routes(files, config, partners, surroundings, mistakes, unread);
      for (Path file : unused) {
        routes.notes.add(
            file + ": not loaded: it has no routes in YAML, XML or Java, and no route names it.");
      }
      try {
        mistakes.check(() -> routes.build(folder, env, secrets, clock, broker));
        if (!routes.readAgain) {
          mistakes.throwIfAny();
          return routes;
        }
      } catch (RuntimeException e) {
        routes.close();
        throw e instanceof ConfigException refusal ? refusal.masked(secrets) : e;
      }
      routes.close();
    }
  }

  private void build(
      Path folder,
      Map<String, String> env,
      Secrets secrets,
      Clock clock,
      ConnectionFactory broker) {
    List<RouteFile> sourceFiles = unread.files();
    // Camel's own adds a shutdown hook, which would keep every version of the routes in memory.
    main.setShutdownStrategy(new SimpleMainShutdownStrategy());
    main.setDefaultPropertyPlaceholderLocation("false");
    JmsBeans jms = new JmsBeans(secrets);
    Properties initial = Placeholders.read(folder, files.properties(), secrets, jms, mistakes);
    unread.properties().forEach(initial::remove);
    main.setInitialProperties(initial);
    main.configure()
        .withName("triage")
        .withRoutesCollectorEnabled(false)
        .withAutoConfigurationEnvironmentVariablesEnabled(false)
        .withAutoConfigurationSystemPropertiesEnabled(false)
        .withAutoConfigurationLogSummary(false)
        .withSourceLocationEnabled(true)
        .withJmxEnabled(false)
        .withShutdownTimeout(10);

    try {
      main.addMainListener(
          new MainListenerSupport() {
            @Override
            public void beforeConfigure(BaseMainSupport configured) {
              CamelContext camel = configured.getCamelContext();
              camel
                  .getPropertiesComponent()
                  .addPropertiesFunction(new Placeholders.Env(env, secrets));
              camel
                  .getCamelContextExtension()
                  .addContextPlugin(ResourceLoader.class, new FolderResources(camel, folder));
              Mapping.install(camel, folder);
              surroundings.install(camel);
            }
          });
      main.init();
      CamelContext camel = main.getCamelContext();
      RouteSources sources = new RouteSources(folder, sourceFiles, camel, mistakes, unread);
      FeedSupport support = new FeedSupport(camel, broker);
      UriParameters parameters = new UriParameters(camel);
      EndpointSteps.install(camel, parameters::exact);
      ((ModelCamelContext) camel).addModelLifecycleStrategy(ids);
      var properties = new RouteProperties(camel, folder, files.others().keySet(), env, secrets);
      List<ConfigException> failures = new ArrayList<>();
      loader = new RouteLoader(sources, properties, OldSpellings::xml, failures::add);
      loader.read();
      var beans = loader.beans();
      mistakes.check(() -> jms.read(beans, camel, broker));
      loader.load();
      jms.readAdded(beans);
      readAgain = unread.takeOut(failures);
      if (readAgain) {
        return;
      }
      parameters.read(sourceFiles.stream().filter(unread::wasRead).toList());
      FeedPlanner planner =
          new FeedPlanner(sources, config, new Adoption(sources, jms, secrets), secrets);
      adopt(planner.prepare(ids), secrets, clock);
      planner.listCalls(partners);
      plain.addAll(planner.plain);
      notes.addAll(planner.notes);
      ids.refuseClashes(sources);
      mistakes.check(() -> CamelAlertSender.check(camel, config.alerts()));
      RouteBuild.prepare(sources);
      main.start();
      feeds = planner.outlines(support, partners);
      notes.addAll(loader.notes());
      notes.addAll(HostKeys.warnings(camel, sources::placeOf));
    } catch (RuntimeException | LinkageError e) {
      RouteSources sources =
          new RouteSources(folder, sourceFiles, main.getCamelContext(), mistakes, unread);
      String property = Placeholders.blamedFor(e, initial);
      if (property == null) {
        throw sources.explain(e, sources.placeOf(blamedFor(e)));
      }
      Place place = Placeholders.placeOf(property, folder, files.properties());
      unread.takeOutProperty(property, sources.explain(e, place));
      readAgain = true;
    }
  }

  private void adopt(Config adopted, Secrets secrets, Clock clock) {
    if (!adopted.equals(config)) {
      config = adopted;
      partners.close();
      partners = new Partners(config, secrets, clock, surroundings.partners(), mistakes::add);
    }
  }

  private @Nullable RouteDefinition blamedFor(Throwable thrown) {
    var notBuilt = ObjectHelper.getException(FailedToCreateRouteException.class, thrown);
    var notStarted = ObjectHelper.getException(FailedToStartRouteException.class, thrown);
    String id =
        notBuilt != null
            ? notBuilt.getRouteId()
            : notStarted == null ? null : notStarted.getRouteId();
    return id == null ? null : ((ModelCamelContext) camel()).getRouteDefinition(id);
  }

  private static void requireRoutes(Path folder, RouteFolder files, Mistakes mistakes) {
    if (files.routes().isEmpty()
        && mistakes.isEmpty()
        && Placeholders.BUILDERS.stream().noneMatch(String.valueOf(files.properties())::contains)) {
      throw new Place(folder, 0)
          .error("it has no route files. Add one in YAML, XML or Java, or run `triage init DIR`.");
    }
  }

  public Config config() {
    return config;
  }

  public Partners partners() {
    return partners;
  }

  public List<FeedOutline> feeds() {
    return feeds;
  }

  /** Throws NoSuchElementException, with the names that there are. */
  public FeedOutline feed(String name) {
    List<String> names = feeds.stream().map(feed -> feed.plan().name()).toList();
    if (!names.contains(name)) {
      throw new NoSuchElementException(
          "No feed is named %s.%s The feeds are: %s."
              .formatted(name, Spelling.didYouMean(name, names), String.join(", ", names)));
    }
    return feeds.get(names.indexOf(name));
  }

  /** What is worth knowing about the folder, beside each feed's own notes. */
  public List<String> notes() {
    return notes;
  }

  /** The {@code from} of each route that runs as plain Camel. */
  public List<String> plainRoutes() {
    return plain.stream().map(route -> route.getInput().getEndpointUri()).toList();
  }

  public CamelContext camel() {
    return main.getCamelContext();
  }

  /** Returns why one of them did not start, or null. */
  public @Nullable String startPlainRoutes() {
    String problem = null;
    for (RouteDefinition route : plain) {
      try {
        camel().getRouteController().startRoute(route.getId());
      } catch (Exception e) {
        problem = "The route " + route.getId() + " did not start: " + e.getMessage();
      }
    }
    return problem;
  }

  public void stopPlainRoutes() {
    for (RouteDefinition route : plain) {
      try {
        camel().getRouteController().stopRoute(route.getId());
      } catch (Exception e) {
        LOG.warn("The route {} did not stop cleanly: {}", route.getId(), e.getMessage());
      }
    }
  }

  @Override
  public void close() {
    if (main.getCamelContext() != null) {
      main.getCamelContext().stop();
    }
    if (loader != null) {
      loader.close();
    }
    partners.close();
  }
}

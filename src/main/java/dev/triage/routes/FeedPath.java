package dev.triage.routes;

import dev.triage.call.Effect;
import dev.triage.camel.Effects;
import dev.triage.camel.FeedSupport;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.camel.http.HttpTarget;
import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.Spelling;
import dev.triage.model.Repeat;
import dev.triage.partner.Partner;
import dev.triage.partner.Partners;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.camel.Component;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.ThrottleDefinition;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;

/**
 * Follows a feed's route through every sub-route that it can reach. It refuses what would break a
 * guarantee, and lists the calls.
 */
final class FeedPath {
  /** A step that sends to a partner, with the methods that it may use if that is over HTTP. */
  private record Send(ProcessorDefinition<?> step, Set<String> methods, boolean repeated) {}

  final Set<RouteDefinition> routes = new LinkedHashSet<>();
  final List<FeedOutline.Call> calls = new ArrayList<>();
  final Set<String> notes = new LinkedHashSet<>();

  /** A step has several calls if it may use several methods. */
  final Map<NamedNode, Set<FeedOutline.Call>> callsByStep = new HashMap<>();

  private final RouteSources sources;
  private final Map<String, RouteDefinition> subRoutes;
  private final Config config;
  private final Secrets secrets;
  private final Set<List<Object>> listed = new HashSet<>();
  private final Set<Send> sends = new LinkedHashSet<>();
  private final Set<String> withFallback = new HashSet<>();

  /** The paths of the verify routes of the partners that it calls. Null within such a path. */
  private final @Nullable Map<PartnerConfig, FeedPath> verifying;

  private final MethodHeader methodHeader = new MethodHeader();

  /** {@code subRoutes} are the routes from {@code direct:}, by name. */
  FeedPath(
      RouteSources sources,
      Map<String, RouteDefinition> subRoutes,
      Config config,
      Secrets secrets) {
    this(sources, subRoutes, config, secrets, new LinkedHashMap<>());
  }

  private FeedPath(
      RouteSources sources,
      Map<String, RouteDefinition> subRoutes,
      Config config,
      Secrets secrets,
      @Nullable Map<PartnerConfig, FeedPath> verifying) {
    this.verifying = verifying;
    this.sources = sources;
    this.subRoutes = subRoutes;
    this.config = config;
    this.secrets = secrets;
  }

  static String directName(String uri) {
    return uri.replaceFirst("^direct:(//)?", "").split("\\?", 2)[0];
  }

  void follow(RouteDefinition route, boolean repeated) {
    routes.add(route);
    methodHeader.through(route, () -> visitAll(route, repeated));
  }

  private void visitAll(NamedNode parent, boolean repeated) {
    Definitions.childrenOf(parent).forEach(child -> visit(child, repeated));
  }

  private void visit(NamedNode node, boolean repeated) {
    if (!(node instanceof ProcessorDefinition<?> step)) {
      visitAll(node, repeated);
      return;
    }
    if ("true".equals(step.getDisabled())) {
      return;
    }
    Place place = sources.placeOf(step);
    String kind = step.getShortName();
    sources.check(step, () -> RouteValidator.check(step, sources));
    (verifying == null ? VerifyRoutes.costOf(step) : RouteValidator.costOf(step))
        .ifPresent(cost -> note(place, cost));
    if (kind.equals("wireTap") || kind.equals("onCompletion")) {
      return;
    }
    String uri = Definitions.uriOf(step);
    if (uri != null) {
      sources.check(step, () -> send(sources.resolve(uri, step), step, place, repeated));
    } else if (Set.of("recipientList", "routingSlip", "dynamicRouter").contains(kind)) {
      note(place, kind + " picks its endpoints at run time, so they are not listed.");
      followAll("", true);
    } else if (step instanceof ThrottleDefinition throttle && throttle.getAsyncDelayed() == null) {
      throttle.setAsyncDelayed("true"); // Otherwise it waits on the threads that all feeds share.
    }
    methodHeader.apply(step);
    visitInside(step, repeated || kind.equals("split") || kind.equals("loop"));
  }

  private void visitInside(ProcessorDefinition<?> step, boolean repeated) {
    switch (step.getShortName()) {
      case "choice", "multicast", "loadBalance" -> {
        List<Runnable> branches = new ArrayList<>();
        Definitions.childrenOf(step).forEach(it -> branches.add(() -> visit(it, repeated)));
        if (step instanceof ChoiceDefinition choice && choice.getOtherwise() == null) {
          branches.add(() -> {});
        }
        methodHeader.eitherOf(branches);
      }
      case "filter", "doCatch" -> methodHeader.perhaps(() -> visitAll(step, repeated));
      case "split", "onException" -> methodHeader.aside(() -> visitAll(step, repeated));
      default -> visitAll(step, repeated);
    }
  }

  private void send(String uri, ProcessorDefinition<?> step, Place place, boolean repeated) {
    String fixed = Definitions.fixedStartOf(uri);
    if (!fixed.contains(":")) {
      note(place, "this endpoint is picked at run time, so it is not listed.");
      followAll("", repeated);
    } else if (uri.startsWith("direct:") && !fixed.equals(uri)) {
      followAll(directName(fixed), repeated);
    } else if (uri.startsWith("direct:")) {
      RouteDefinition route = subRoutes.get(directName(uri));
      if (route == null && sources.unread().mayHave(directName(uri))) {
        return;
      } else if (route == null) {
        String hint = Spelling.didYouMean(directName(uri), subRoutes.keySet());
        throw place.error("no route starts from " + uri + ". Add one, or correct the name." + hint);
      }
      follow(route, repeated);
    } else if (Schemes.isInMemory(uri)) {
      throw place.error(Schemes.schemeOf(uri) + ":" + Schemes.HAND_OFF);
    } else if (!Schemes.isLocal(uri)) {
      sends.add(new Send(step, methodHeader.possible(), repeated));
      followPartner(uri, step, repeated);
    }
  }

  private void followAll(String prefix, boolean repeated) {
    subRoutes.forEach(
        (name, route) -> {
          if (name.startsWith(prefix)) {
            methodHeader.perhaps(() -> follow(route, repeated));
          }
        });
  }

  private void followPartner(String uri, ProcessorDefinition<?> step, boolean repeated) {
    String address = HttpTarget.isHttp(uri) ? FeedSupport.httpTarget(uri).url() : uri;
    PartnerConfig partner =
        config.partnerFor(Definitions.fixedStartOf(address), Definitions.sampleOf(address));
    if (verifying == null) {
      return; // A verify route's calls get no fallback, and are not verified.
    }
    String verify = partner.verify();
    RouteDefinition route = verify == null ? null : subRoutes.get(directName(verify));
    if (route != null && !verifying.containsKey(partner)) {
      FeedPath path = new FeedPath(sources, subRoutes, config, secrets, null);
      verifying.put(partner, path);
      path.follow(route, repeated);
      routes.addAll(path.routes);
      notes.addAll(path.notes);
    }
    String fallback = partner.fallback();
    if (fallback != null && withFallback.add(partner.name())) {
      Place named = Objects.requireNonNull(partner.placeOf("fallback"));
      methodHeader.perhaps(() -> send(fallback, step, named, repeated));
    }
  }

  /** Call once the partners have what was adopted from the routes that were followed. */
  void listCalls(Partners partners) {
    sends.forEach(send -> sources.check(send.step(), () -> call(send, partners)));
    if (verifying != null) {
      List<FeedOutline.Call> own = List.copyOf(calls);
      verifying.forEach(
          (partner, path) -> {
            path.listCalls(partners);
            sources
                .mistakes()
                .check(
                    () -> notes.addAll(VerifyRoutes.check(partner, path.routes, path.calls, own)));
            path.calls.forEach(this::listOnce);
          });
    }
  }

  private void call(Send send, Partners partners) {
    Place place = sources.placeOf(send.step());
    String uri = sources.resolve(String.valueOf(Definitions.uriOf(send.step())), send.step());
    Set<String> methods = Set.of("");
    String address = uri;
    if (HttpTarget.isHttp(uri)) {
      HttpTarget target = httpTarget(uri, place);
      String option = target.options().get("httpMethod");
      methods = option == null ? send.methods() : Set.of(option.toUpperCase(Locale.ROOT));
      address = target.url();
    }
    Partner partner = partners.at(Definitions.fixedStartOf(address), Definitions.sampleOf(address));
    for (String method : methods) {
      Repeat repeat =
          method.isEmpty()
              ? effectOf(uri).at(partner.config()).repeat()
              : Effect.overHttp(partner.config(), method).repeat();
      list(
          send.step(),
          new FeedOutline.Call(
              method,
              secrets.mask(address),
              partner,
              repeat,
              send.repeated(),
              verifying == null,
              place));
    }
  }

  /** Of an endpoint made only to be looked at, with a word in the place of each expression. */
  private Effect effectOf(String uri) {
    try {
      Component component =
          Objects.requireNonNull(sources.camel().getComponent(Schemes.schemeOf(uri), true, false));
      String sample = Definitions.sampleOf(uri);
      return Effects.of(
          Objects.requireNonNull(component.createEndpoint(URISupport.normalizeUri(sample))));
    } catch (Exception e) {
      return Effect.UNKNOWN; // If the route itself has this mistake, Camel reports it at its step.
    }
  }

  private void list(NamedNode step, FeedOutline.Call call) {
    if (listOnce(call)) {
      callsByStep.computeIfAbsent(step, it -> new LinkedHashSet<>()).add(call);
    }
    if (!call.method().isEmpty()
        && !call.isSafeToRepeat()
        && call.partner().config().verify() == null
        && call.partner().config().idempotent() == null) {
      note(
          call.place(),
          ("%s gets a %s and has not declared `idempotent`, so a call of unknown outcome is"
                  + " dead-lettered, not retried. In triage.yaml, give it `idempotent: true` if"
                  + " it honours Idempotency-Key, or else `idempotent: false`.")
              .formatted(call.partner().name(), call.method()));
    }
  }

  private boolean listOnce(FeedOutline.Call call) {
    return listed.add(List.of(call.place(), call.method(), call.uri())) && calls.add(call);
  }

  private static HttpTarget httpTarget(String uri, Place place) {
    HttpTarget target;
    try {
      target = FeedSupport.httpTarget(uri);
    } catch (IllegalArgumentException e) {
      throw place.error(String.valueOf(e.getMessage()));
    }
    String refusal = target.refusal();
    if (refusal != null) {
      throw place.error(refusal);
    }
    return target;
  }

  private void note(Place place, String text) {
    notes.add(place + ": " + text);
  }
}

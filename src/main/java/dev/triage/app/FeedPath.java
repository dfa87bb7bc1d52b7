package dev.triage.app;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.Spelling;
import dev.triage.feed.FeedSupport;
import dev.triage.feed.Step;
import dev.triage.partner.HttpTarget;
import dev.triage.partner.Partner;
import dev.triage.partner.Partners;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.ThrottleDefinition;
import org.apache.camel.model.language.ConstantExpression;

/**
 * Follows a feed's route through every sub-route that it can reach. It refuses what would break a
 * guarantee, and lists the calls.
 */
final class FeedPath {
  private static final String LOOK_ALIKE =
      "only its order tells this step from another with the same address, so adding or removing one"
          + " would swap the idempotency keys of waiting messages. Give each an `id`.";

  final Set<RouteDefinition> routes = new LinkedHashSet<>();
  final List<FeedOutline.Call> calls = new ArrayList<>();
  final Set<String> notes = new LinkedHashSet<>();

  private final RouteSources sources;
  private final Map<String, RouteDefinition> subRoutes;
  private final Partners partners;
  private final Secrets secrets;
  private String methodHeader = "POST";

  /** {@code subRoutes} are the routes from {@code direct:}, by name. */
  FeedPath(
      RouteSources sources,
      Map<String, RouteDefinition> subRoutes,
      Partners partners,
      Secrets secrets) {
    this.sources = sources;
    this.subRoutes = subRoutes;
    this.partners = partners;
    this.secrets = secrets;
  }

  static String directName(String uri) {
    return uri.replaceFirst("^direct:(//)?", "").split("\\?", 2)[0];
  }

  void follow(RouteDefinition route, boolean repeated) {
    if (routes.add(route)) {
      Refusals.check(route, sources);
      visitAll(route, repeated);
    }
  }

  private void visitAll(NamedNode parent, boolean repeated) {
    for (NamedNode child : Step.childrenOf(parent)) {
      if (child instanceof ProcessorDefinition<?> step) {
        visit(step, repeated);
      } else {
        visitAll(child, repeated);
      }
    }
  }

  private void visit(ProcessorDefinition<?> step, boolean repeated) {
    if ("true".equals(step.getDisabled())) {
      return;
    }
    Place place = sources.placeOf(step);
    String kind = step.getShortName();
    Refusals.check(step, sources);
    Refusals.costOf(step).ifPresent(cost -> notes.add(at(place, cost)));
    if (kind.equals("wireTap") || kind.equals("onCompletion")) {
      return;
    }
    String uri = Step.uriOf(step);
    if (uri != null) {
      int before = calls.size();
      send(sources.resolve(uri, step), place, repeated);
      if (Step.alike(step).count() > 1
          && calls.stream().skip(before).anyMatch(FeedPath::needsKey)) {
        notes.add(at(place, LOOK_ALIKE));
      }
    } else if (Set.of("recipientList", "routingSlip", "dynamicRouter").contains(kind)) {
      notes.add(at(place, kind + " picks its endpoints at run time, so they are not listed."));
      followAll("", true);
    } else if (step instanceof ThrottleDefinition throttle && throttle.getAsyncDelayed() == null) {
      throttle.setAsyncDelayed("true"); // Otherwise it waits on the threads that all feeds share.
    } else if (step instanceof SetHeaderDefinition header
        && "CamelHttpMethod".equalsIgnoreCase(header.getName())
        && header.getExpression() instanceof ConstantExpression constant) {
      methodHeader = String.valueOf(constant.getExpression()).toUpperCase(Locale.ROOT);
    }
    visitAll(step, repeated || kind.equals("split") || kind.equals("loop"));
  }

  private static boolean needsKey(FeedOutline.Call call) {
    return call.isSafeToRepeat() && Set.of("POST", "PATCH").contains(call.method());
  }

  private void send(String uri, Place place, boolean repeated) {
    String fixed = uri.split("\\$\\{", 2)[0];
    if (!fixed.contains(":")) {
      notes.add(at(place, "this endpoint is picked at run time, so it is not listed."));
      followAll("", repeated);
    } else if (uri.startsWith("direct:") && !fixed.equals(uri)) {
      followAll(directName(fixed), repeated);
    } else if (uri.startsWith("direct:")) {
      RouteDefinition route = subRoutes.get(directName(uri));
      if (route == null) {
        throw noRoute(uri, place);
      }
      follow(route, repeated);
    } else if (FeedSupport.isInMemory(uri)) {
      throw place.error(FeedSupport.schemeOf(uri) + ":" + FeedSupport.HAND_OFF);
    } else if (!FeedSupport.isLocal(uri)) {
      call(uri, place, repeated);
    }
  }

  private ConfigException noRoute(String uri, Place place) {
    return place.error(
        "no route starts from "
            + uri
            + ". Add one, or correct the name."
            + Spelling.didYouMean(directName(uri), subRoutes.keySet()));
  }

  private void followAll(String prefix, boolean repeated) {
    subRoutes.forEach(
        (name, route) -> {
          if (name.startsWith(prefix)) {
            follow(route, repeated);
          }
        });
  }

  private void call(String uri, Place place, boolean repeated) {
    secrets.learnUri(uri.replaceAll("\\$\\{[^&]*", ""));
    String method = "";
    String address = uri;
    if (HttpTarget.isHttp(uri)) {
      HttpTarget target = httpTarget(uri, place);
      method = target.options().getOrDefault("httpMethod", methodHeader).toUpperCase(Locale.ROOT);
      address = target.url();
    }
    Partner partner = partners.at(address.split("\\$\\{", 2)[0]);
    FeedOutline.Call call =
        new FeedOutline.Call(method, secrets.mask(address), partner, repeated, place);
    boolean first =
        calls.stream().noneMatch(other -> other.partner().name().equals(partner.name()));
    calls.add(call);
    if (!call.isSafeToRepeat() && partner.config().idempotent() == null) {
      notes.add(
          at(
              place,
              ("%s gets a %s and has not declared `idempotent`, so a call of unknown outcome is"
                      + " dead-lettered, not retried. In triage.yaml, give it `idempotent: true` if"
                      + " it honours Idempotency-Key, or else `idempotent: false`.")
                  .formatted(partner.name(), method)));
    }
    String fallback = partner.config().fallback();
    if (first && fallback != null) {
      send(fallback, Objects.requireNonNullElse(partner.config().place(), place), repeated);
    }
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

  static String at(Place place, String text) {
    return String.valueOf(place.error(text).getMessage());
  }
}

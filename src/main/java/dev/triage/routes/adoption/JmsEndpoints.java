package dev.triage.routes.adoption;

import dev.triage.camel.definition.BrokerUrls;
import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.routes.language.BeanDeclaration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Component;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/** Moves JMS endpoints from a component or a connection factory of the author's to Triage's own. */
final class JmsEndpoints {
  /** Options that cannot work on Triage's component. */
  private static final Pattern FOREIGN =
      Pattern.compile(
          "(listener|template)?[cC]onnectionFactory|brokerURL|user[nN]ame|password|destination\\..*"
              + "|use(Pooled|Single)Connection|trustAllPackages|acknowledgementMode|producerCount"
              + "|prefillPool|sharedJMSSession");

  /** Options that could, but belong to the connection that gives way. */
  private static final Pattern OF_CONNECTION =
      Pattern.compile(
          "transaction\\w+|lazyCreateTransactionManager|testConnectionOnStartup|taskExecutor"
              + "|errorHandler|exceptionListener");

  private static final String GIVES_WAY =
      "%s gives way to Triage's own connection, to the broker that --broker names.";

  /** Those of a component's options that bear on a result. */
  private static final Pattern FOR_CONSUMERS =
      Pattern.compile(
          "(c|maxC)oncurrentConsumers|transacted|acknowledgementModeName|selector|disableReplyTo"
              + "|messageConverter|mapJmsMessage|headerFilterStrategy|destinationResolver");

  private static final Pattern FOR_SUBSCRIBERS =
      Pattern.compile("clientId|(durableS|s)ubscriptionName|subscriptionDurable");
  private static final Pattern FOR_PRODUCERS =
      Pattern.compile(
          "delivery(Persistent|Mode|Delay)|(disableT|t)imeToLive|priority|explicitQosEnabled"
              + "|preserveMessageQos|jmsMessageType|requestTimeout|replyTo(Type)?|disableReplyTo"
              + "|allowNullBody|useMessageIDAsCorrelationID|includeSentJMSMessageID"
              + "|messageConverter|headerFilterStrategy|jmsKeyFormatStrategy|destinationResolver");

  /** Where an endpoint stands in its route. */
  enum Role {
    INPUT,
    STEP,
    /** In error handling, which routes may share. */
    HANDLER
  }

  private record Use(String name, Set<String> broker, Place place) {
    @Override
    public String toString() {
      return name + (broker.isEmpty() ? "" : " (" + String.join(", ", broker) + ")");
    }
  }

  private final Sources sources;
  private final JmsBeans beans;

  /** The components and factories that some feed reads from. */
  private final Set<String> read = new HashSet<>();

  private final Map<RouteDefinition, EndpointUri> inputs = new HashMap<>();
  private final Set<String> schemesRead = new HashSet<>();
  private final Set<String> used = new HashSet<>();
  private @Nullable Use firstKnown;

  JmsEndpoints(Sources sources, JmsBeans beans) {
    this.sources = sources;
    this.beans = beans;
  }

  /** Call for every route that may be a feed, queues first, before any endpoint is rewritten. */
  void noteInput(RouteDefinition route, EndpointUri from) {
    Place place = sources.placeOf(route);
    if (!isJms(from.scheme(), place) && !from.scheme().equals("amqp")) {
      return;
    }
    // Such a route has been running beside the feeds, perhaps on a broker of its own.
    if (from.isTopic() && isKept(from) && inputs.values().stream().anyMatch(it -> !it.isTopic())) {
      throw place.error(
          ("this topic is read through %s, and the queues are not. If it is on their broker, write"
                  + " jms:topic:NAME. Otherwise give the route `durable: false` in triage.yaml.")
              .formatted(nameOf(from)));
    }
    read.add(nameOf(from));
    schemesRead.add(from.scheme());
    inputs.put(route, from);
    requireOneBroker(useOf(from, place));
  }

  boolean isJms(String scheme, Place near) {
    return Schemes.QUEUE_SCHEMES.contains(OldSpellings.scheme(scheme))
        || schemesRead.contains(scheme)
        || beans.component(scheme, near).isPresent()
        || made(scheme) instanceof JmsComponent;
  }

  @Nullable Component made(String scheme) {
    return scheme.matches("[\\w.-]+") && !beans.isDropped(scheme)
        ? sources.camel().getComponent(scheme, true, false)
        : null;
  }

  /** The factory that the endpoint names, or else its component. */
  private static String nameOf(EndpointUri uri) {
    String factory = uri.options().get("connectionFactory");
    return factory == null ? uri.scheme() : factory.replaceFirst("^#(bean:)?", "");
  }

  private static boolean isTriages(EndpointUri uri) {
    return Schemes.QUEUE_SCHEMES.contains(nameOf(uri)) && nameOf(uri).equals(uri.scheme());
  }

  /** Whether it has a connection of its own that works, and that no feed reads from. */
  private boolean isKept(EndpointUri uri) {
    return !isTriages(uri) && !read.contains(nameOf(uri)) && works(uri);
  }

  private Optional<BeanDeclaration> declarationOf(EndpointUri uri, Place near) {
    String name = nameOf(uri);
    return name.equals(uri.scheme()) ? beans.component(name, near) : beans.named(name, near);
  }

  private Use useOf(EndpointUri uri, Place place) {
    Set<String> broker =
        declarationOf(uri, place)
            .filter(bean -> !uri.options().containsKey("brokerURL"))
            .map(beans::brokerOf)
            .orElseGet(() -> brokerOfMade(uri));
    return new Use(nameOf(uri), broker, place);
  }

  /** The endpoint on Triage's component, unless it keeps its own connection. */
  EndpointUri rewrite(
      EndpointUri uri, RouteDefinition route, Role role, Place place, Readings readings) {
    used.add(nameOf(uri));
    if (isKept(uri)) {
      return uri;
    }
    Use use = useOf(uri, place);
    requireFeedsBroker(use, uri, role == Role.STEP ? inputs.get(route) : null);
    Optional<BeanDeclaration> declared = declarationOf(uri, place);
    if (declared.isPresent() || !isTriages(uri)) {
      readings.add(declared.map(BeanDeclaration::place).orElse(place), GIVES_WAY, use);
    }

    Map<String, String> options = new LinkedHashMap<>();
    uri.options().forEach((key, value) -> options.put(OldSpellings.option("jms", key), value));
    boolean input = role == Role.INPUT;
    // A send that YAML has on Triage's component keeps all that works: it is part of the step's
    // key.
    boolean moves =
        !isTriages(uri)
            || !sources.isYaml(route)
            || beans.isDropped(uri.scheme())
            || (input && inputs.containsKey(route));
    if (moves) {
      Stream.concat(beans.component(uri.scheme(), place).stream(), declared.stream())
          .flatMap(bean -> beans.defaultsOf(bean).entrySet().stream())
          .filter(option -> applies(option.getKey(), uri, input))
          .forEach(it -> options.putIfAbsent(it.getKey(), EndpointUri.encode(it.getValue())));
    }
    if (input && "true".equals(options.get("destination.consumer.exclusive"))) {
      options.remove("maxConcurrentConsumers");
      options.put("concurrentConsumers", "1");
    }
    List<String> gone = new ArrayList<>();
    options.forEach(
        (name, value) -> {
          if (FOREIGN.matcher(name).matches()
              || (moves && OF_CONNECTION.matcher(name).matches())
              || beans.isDropped(JmsBeans.nameIn(value))) {
            gone.add(name);
          }
        });
    gone.forEach(options::remove);
    gone.remove("connectionFactory");
    if (!gone.isEmpty()) {
      readings.add(place, "Triage's own connection replaces %s.", String.join(", ", gone));
    }
    String scheme = Schemes.QUEUE_SCHEMES.contains(uri.scheme()) ? uri.scheme() : "jms";
    return new EndpointUri(scheme, uri.path(), options);
  }

  /** {@code from} is the input of the step's route, if that is a feed. */
  private void requireFeedsBroker(Use use, EndpointUri uri, @Nullable EndpointUri from) {
    boolean apart = !read.isEmpty() && !read.contains(use.name());
    if (apart && !use.broker().isEmpty() && firstKnown == null && !isTriages(uri)) {
      throw twoBrokers(use, String.join(" or ", new TreeSet<>(read)));
    }
    // Only a bridge between two brokers sends to a queue of the name that it reads.
    if (from != null && !nameOf(from).equals(use.name()) && from.path().equals(uri.path())) {
      throw twoBrokers(use, nameOf(from));
    }
    requireOneBroker(use);
  }

  private static boolean applies(String option, EndpointUri uri, boolean input) {
    return (input ? FOR_CONSUMERS : FOR_PRODUCERS).matcher(option).matches()
        || (input && uri.isTopic() && FOR_SUBSCRIBERS.matcher(option).matches());
  }

  private boolean works(EndpointUri uri) {
    String name = nameOf(uri);
    boolean standard = Schemes.QUEUE_SCHEMES.contains(uri.scheme());
    return (standard || made(uri.scheme()) != null)
        && (name.equals(uri.scheme())
            || name.matches("#?(class|type):.*")
            || (!beans.isDropped(name)
                && sources.camel().getRegistry().lookupByName(name) != null));
  }

  /** A Java builder may have added the component itself. */
  private Set<String> brokerOfMade(EndpointUri uri) {
    Object url = uri.options().get("brokerURL");
    if (!Schemes.QUEUE_SCHEMES.contains(uri.scheme())
        && made(uri.scheme()) instanceof JmsComponent jms
        && jms.getConnectionFactory() != null) {
      url = url + " " + BrokerUrls.of(jms.getConnectionFactory());
    }
    return JmsBeans.hostsIn(Stream.of(String.valueOf(url)));
  }

  private void requireOneBroker(Use use) {
    if (use.broker().isEmpty()) {
      return;
    } else if (firstKnown == null) {
      firstKnown = use;
    } else if (Collections.disjoint(use.broker(), firstKnown.broker())) {
      throw twoBrokers(use, firstKnown + " at " + firstKnown.place());
    }
  }

  private static ConfigException twoBrokers(Use use, String other) {
    return use.place()
        .error(
            ("%s is not on the broker of %s, and Triage connects to one. If they are one broker,"
                    + " write jms: for both. Otherwise run a Triage for each broker that you read"
                    + " from. To only send to the second, declare its JmsComponent among a YAML"
                    + " file's `beans`, under a name of its own.")
                .formatted(use, other));
  }

  /** Camel would have given such a factory to a component that names none. */
  void listUnused(Readings readings) {
    beans
        .looseFactories()
        .filter(bean -> !used.contains(bean.name()))
        .forEach(bean -> readings.add(bean.place(), GIVES_WAY, bean.name()));
  }
}

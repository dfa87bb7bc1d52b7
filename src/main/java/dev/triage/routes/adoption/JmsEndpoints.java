package dev.triage.routes.adoption;

import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.routes.language.BeanDeclaration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Component;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/** Moves JMS endpoints from a component or a connection factory of the author's to Triage's own. */
final class JmsEndpoints {
  /** Options that are about the connection, or that only another JMS component has. */
  private static final Pattern OF_CONNECTION =
      Pattern.compile(
          "(listener|template)?[cC]onnectionFactory|brokerURL|user[nN]ame|password|transaction\\w+"
              + "|lazyCreateTransactionManager|testConnectionOnStartup|taskExecutor|errorHandler"
              + "|exceptionListener|destination\\..*|use(Pooled|Single)Connection|trustAllPackages"
              + "|acknowledgementMode|producerCount|prefillPool|sharedJMSSession");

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

  private record Use(String name, Set<String> broker, Place place) {}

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

  /** Call for every route that may be a feed, before any endpoint is rewritten. */
  void noteInput(RouteDefinition route, EndpointUri from) {
    if (isJms(from.scheme(), sources.placeOf(route)) || from.scheme().equals("amqp")) {
      read.add(nameOf(from));
      schemesRead.add(from.scheme());
      inputs.put(route, from);
    }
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

  /** The endpoint on Triage's component, or as it is if it has a connection that works. */
  EndpointUri rewrite(
      EndpointUri uri, RouteDefinition route, Role role, Place place, Readings readings) {
    boolean input = role == Role.INPUT;
    String name = nameOf(uri);
    boolean standard = Schemes.QUEUE_SCHEMES.contains(uri.scheme());
    boolean plain = name.equals(uri.scheme());
    used.add(name);
    if (!(standard && plain) && !read.contains(name) && works(uri)) {
      return uri;
    }
    Optional<BeanDeclaration> component = beans.component(uri.scheme(), place);
    Optional<BeanDeclaration> declared = plain ? component : beans.named(name, place);
    Set<String> broker = declared.map(beans::brokerOf).orElseGet(() -> brokerOfMade(uri));
    requireOneBroker(new Use(name, broker, place));
    EndpointUri from = inputs.get(route);
    // Only a bridge between two brokers sends to a queue of the name that it reads.
    if (role == Role.STEP
        && from != null
        && !nameOf(from).equals(name)
        && from.path().equals(uri.path())) {
      throw twoBrokers(new Use(name, broker, place), nameOf(from));
    }
    if (declared.isPresent() || !plain || !standard) {
      readings.add(
          declared.map(BeanDeclaration::place).orElse(place),
          "%s%s gives way to Triage's own connection, to the broker that --broker names.",
          name,
          broker.isEmpty() ? "" : " (" + String.join(", ", broker) + ")");
    }

    Map<String, String> options = new LinkedHashMap<>();
    uri.options().forEach((key, value) -> options.put(OldSpellings.option("jms", key), value));
    // A send that YAML has on Triage's component is left whole: its options are part of its key.
    boolean feedInput = input && inputs.containsKey(route);
    if (standard && plain && sources.isYaml(route) && !feedInput && !beans.isDropped(name)) {
      options.values().removeIf(value -> beans.isDropped(JmsBeans.nameIn(value)));
      return new EndpointUri(uri.scheme(), uri.path(), options);
    }
    Stream.concat(component.stream(), declared.stream())
        .flatMap(bean -> beans.defaultsOf(bean).entrySet().stream())
        .filter(option -> applies(OldSpellings.option("jms", option.getKey()), uri, input))
        .forEach(it -> options.putIfAbsent(it.getKey(), EndpointUri.encode(it.getValue())));
    if ("true".equals(options.get("destination.consumer.exclusive"))) {
      options.remove("maxConcurrentConsumers");
      options.put("concurrentConsumers", "1");
    }
    List<String> gone = options.keySet().stream().filter(OF_CONNECTION.asMatchPredicate()).toList();
    gone.forEach(options::remove);
    if (!gone.isEmpty() && !gone.equals(List.of("connectionFactory"))) {
      readings.add(place, "Triage's own connection replaces %s.", String.join(", ", gone));
    }
    return new EndpointUri(standard ? uri.scheme() : "jms", uri.path(), options);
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
      BeanWrapper factory = new BeanWrapperImpl(jms.getConnectionFactory());
      url = factory.isReadableProperty("brokerURL") ? factory.getPropertyValue("brokerURL") : url;
    }
    return JmsBeans.hostsIn(Stream.of(String.valueOf(url)));
  }

  private void requireOneBroker(Use use) {
    if (use.broker().isEmpty()) {
      return;
    } else if (firstKnown == null) {
      firstKnown = use;
    } else if (Collections.disjoint(use.broker(), firstKnown.broker())) {
      throw twoBrokers(
          use, firstKnown.name() + " " + firstKnown.broker() + " at " + firstKnown.place());
    }
  }

  private static ConfigException twoBrokers(Use use, String other) {
    return use.place()
        .error(
            ("%s%s is on another broker than %s, and Triage connects to one. Run a Triage for each"
                    + " broker that you read from. To send to a second, declare its JmsComponent"
                    + " among a YAML file's `beans`, under a name of its own.")
                .formatted(use.name(), use.broker().isEmpty() ? "" : " " + use.broker(), other));
  }

  /** Camel would have given such a factory to a component that names none. */
  void listUnused(Readings readings) {
    beans
        .looseFactories()
        .filter(bean -> !used.contains(bean.name()))
        .forEach(
            bean ->
                readings.add(
                    bean.place(),
                    "%s gives way to Triage's own connection, to the broker that --broker names.",
                    bean.name()));
  }
}

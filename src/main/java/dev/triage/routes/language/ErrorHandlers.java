package dev.triage.routes.language;

import dev.triage.config.Place;
import java.beans.PropertyDescriptor;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.RedeliveryPolicyDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.errorhandler.DefaultErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.NoErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.RefErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.SpringTransactionErrorHandlerDefinition;
import org.apache.camel.processor.errorhandler.RedeliveryPolicy;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.BeansException;

/** Puts the error handlers and redelivery policies that a route refers to into its own model. */
final class ErrorHandlers {
  /** What a transaction needs, which is found by its type where one is still run. */
  private static final Pattern UNUSED =
      Pattern.compile("(spring)?[tT]ransaction(Manager|Template|Policy)(Ref)?");

  private static final Set<String> WAITS =
      Set.of(
          "redeliveryDelay",
          "useExponentialBackOff",
          "backOffMultiplier",
          "maximumRedeliveryDelay",
          "useCollisionAvoidance");

  private final Loading loading;

  ErrorHandlers(Loading loading) {
    this.loading = loading;
  }

  void resolve(RouteDefinition route, Place place) {
    if (!route.isErrorHandlerFactorySet()) {
      return;
    }
    if (route.getErrorHandlerFactory() instanceof RefErrorHandlerDefinition named
        && !named.getRef().equals(RefErrorHandlerDefinition.DEFAULT_ERROR_HANDLER_BUILDER)) {
      route.setErrorHandlerFactory(handler(named.getRef(), place));
    }
    if (route.getErrorHandlerFactory() instanceof DefaultErrorHandlerDefinition handler
        && handler.getRedeliveryPolicyRef() != null) {
      policy(handler.getRedeliveryPolicyRef(), place)
          .ifPresent(
              policy -> {
                handler.setRedeliveryPolicy(policy);
                handler.setRedeliveryPolicyRef(null);
              });
    }
  }

  void resolve(OnExceptionDefinition clause, Place place) {
    if (clause.getRedeliveryPolicyRef() != null) {
      policy(clause.getRedeliveryPolicyRef(), place)
          .ifPresent(
              policy -> {
                // A named policy replaces the error handler's, where an inner one would add to it.
                fillFrom(new RedeliveryPolicy(), policy, (option, value) -> WAITS.contains(option));
                clause.setRedeliveryPolicyType(policy);
                clause.setRedeliveryPolicyRef(null);
              });
    }
  }

  /** XML names classes that Camel no longer has, so its beans are read and not made. */
  private Optional<BeanDeclaration> inXml(String name, Place place) {
    return loading
        .beans
        .find(name, place.file())
        .filter(bean -> bean.place().file().toString().matches("(?is).*\\.xml"));
  }

  private Object made(String name, String kind, Place place) {
    Object bean = loading.camel.getRegistry().lookupByName(name);
    if (bean == null) {
      throw place.error("no " + kind + " is named " + name + ". Declare it, or correct the name.");
    }
    return bean;
  }

  private ErrorHandlerFactory handler(String name, Place place) {
    BeanDeclaration bean = inXml(name, place).orElse(null);
    String kind = bean == null ? "" : bean.type().toLowerCase(Locale.ROOT);
    if (bean == null || !kind.matches("(org\\.apache\\.camel\\..*\\.)?\\w+")) {
      if (made(name, "error handler", place) instanceof ErrorHandlerFactory factory) {
        return factory;
      }
    } else if (kind.contains("noerrorhandler")) {
      return new NoErrorHandlerDefinition();
    } else if (kind.contains("deadletterchannel")) {
      DeadLetterChannelDefinition channel = new DeadLetterChannelDefinition();
      bean.arguments().forEach(uri -> set(channel, "deadLetterUri", uri, bean.place()));
      return configured(channel, bean);
    } else if (kind.contains("transactionerrorhandler")) {
      return configured(new SpringTransactionErrorHandlerDefinition(), bean);
    } else if (kind.matches(".*(default|logging)errorhandler.*")) {
      return configured(new DefaultErrorHandlerDefinition(), bean);
    }
    throw (bean == null ? place : bean.place())
        .error(name + " is not an error handler. Check its type.");
  }

  private ErrorHandlerFactory configured(
      DefaultErrorHandlerDefinition handler, BeanDeclaration bean) {
    BeanWrapper own = new BeanWrapperImpl(handler);
    Place place = bean.place();
    bean.properties()
        .forEach(
            (name, value) -> {
              if (name.equals("redeliveryPolicy") && value instanceof BeanDeclaration policy) {
                configure(handler.getRedeliveryPolicy(), policy);
              } else if (name.equals("deadLetter")) {
                set(handler, "deadLetterUri", value, place);
              } else if (own.isWritableProperty(name + "Ref")) {
                set(handler, name + "Ref", nameOf(name, value, place), place);
              } else if (!UNUSED.matcher(name).matches()) {
                Object target =
                    own.isWritableProperty(name) ? handler : handler.getRedeliveryPolicy();
                set(target, name, value, place);
              }
            });
    return handler;
  }

  private static String nameOf(String property, Object value, Place place) {
    String name = value instanceof BeanDeclaration bean ? bean.name() : value.toString();
    if (name.isEmpty()) {
      throw place.error(
          property + " is an inner bean. Give it an id of its own, and refer to that.");
    }
    return name.replaceFirst("^#(bean:)?", "");
  }

  /** Empty for a policy with code of its own, which no model can hold. */
  private Optional<RedeliveryPolicyDefinition> policy(String name, Place place) {
    RedeliveryPolicyDefinition policy = new RedeliveryPolicyDefinition();
    Optional<BeanDeclaration> declared =
        inXml(name, place)
            .filter(it -> it.type().matches("(org\\.apache\\.camel\\..*)?RedeliveryPolicy\\w*"));
    if (declared.isPresent()) {
      configure(policy, declared.get());
      return Optional.of(policy);
    }
    Object made = made(name, "redelivery policy", place);
    if (made instanceof RedeliveryPolicyDefinition definition) {
      return Optional.of(definition.copy());
    } else if (made.getClass() != RedeliveryPolicy.class) {
      return Optional.empty();
    }
    BeanWrapper defaults = new BeanWrapperImpl(new RedeliveryPolicy());
    fillFrom(made, policy, (option, value) -> !value.equals(defaults.getPropertyValue(option)));
    return Optional.of(policy);
  }

  /** Sets the wanted options that are not set yet. */
  private static void fillFrom(
      Object source, RedeliveryPolicyDefinition policy, BiPredicate<String, Object> wanted) {
    BeanWrapper from = new BeanWrapperImpl(source);
    BeanWrapper to = new BeanWrapperImpl(policy);
    for (PropertyDescriptor descriptor : to.getPropertyDescriptors()) {
      String option = descriptor.getName();
      if (to.isWritableProperty(option)
          && from.isReadableProperty(option)
          && to.getPropertyValue(option) == null) {
        Object value = from.getPropertyValue(option);
        if (value != null && wanted.test(option, value)) {
          to.setPropertyValue(option, value.toString());
        }
      }
    }
  }

  private void configure(RedeliveryPolicyDefinition policy, BeanDeclaration bean) {
    bean.properties().forEach((name, value) -> set(policy, name, value, bean.place()));
  }

  private void set(Object target, String name, Object value, Place place) {
    String text =
        value instanceof BeanDeclaration endpoint
            ? "ref:" + endpoint.name()
            : loading.properties.fill(value.toString(), place);
    try {
      if (name.equals("collisionAvoidancePercent")) {
        set(
            target,
            "collisionAvoidanceFactor",
            String.valueOf(Double.parseDouble(text) / 100),
            place);
      } else {
        new BeanWrapperImpl(target).setPropertyValue(name, text);
      }
    } catch (BeansException | NumberFormatException e) {
      throw place.error(name + "=" + text + " is not an option of this. Check its spelling.");
    }
  }
}

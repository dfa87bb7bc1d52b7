package dev.triage.camel.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/** Asks a connection factory that a route's code has made which broker it is for. */
public final class BrokerUrls {
  private static final String ARTEMIS = "staticConnectors[0].params";

  private BrokerUrls() {}

  /** Looks inside pools and adapters. Empty if the factory does not say. */
  public static String of(@Nullable Object factory) {
    if (factory == null) {
      return "";
    }
    BeanWrapper bean = new BeanWrapperImpl(factory);
    if (bean.isReadableProperty("brokerURL")) {
      return String.valueOf(bean.getPropertyValue("brokerURL"));
    } else if (bean.isReadableProperty(ARTEMIS)) {
      return "tcp://%s:%s"
          .formatted(
              bean.getPropertyValue(ARTEMIS + "[host]"), bean.getPropertyValue(ARTEMIS + "[port]"));
    }
    for (String inner : List.of("targetConnectionFactory", "connectionFactory")) {
      if (bean.isReadableProperty(inner)) {
        return of(bean.getPropertyValue(inner));
      }
    }
    return "";
  }
}

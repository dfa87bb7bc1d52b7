package dev.triage.camel.definition;

import java.util.Map;
import java.util.Optional;

/**
 * Sources for what Java route files often import from their old container or from Camel 2. Anything
 * else may change what a class does, and so needs its jar.
 */
public final class StandIns {
  private static final String KEPT =
      "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) ";
  private static final String MARKER =
      KEPT + "public @interface %s { String value() default \"\"; }";
  private static final String AUTOWIRED =
      KEPT + "@org.springframework.beans.factory.annotation.Autowired ";

  /** By a pattern of the class's name. */
  private static final Map<String, String> SOURCES =
      Map.of(
          "(javax|jakarta)\\.(enterprise\\.context\\.(ApplicationScoped|Dependent)|inject\\.(Named|Singleton))",
          MARKER,
          "(javax|jakarta)\\.inject\\.Inject",
          AUTOWIRED + "public @interface %s {}",
          "org\\.eclipse\\.microprofile\\.config\\.inject\\.ConfigProperty",
          AUTOWIRED
              + "public @interface %s { String name(); String defaultValue() default \"\\0\"; }",
          // A RouteBuilder has a `log` of its own.
          "lombok\\.extern\\.\\w+\\.(Slf4j|Log4j2)|(javax|jakarta)\\.ejb\\.Startup"
              + "|org\\.apache\\.camel\\.cdi\\.ContextName"
              + "|io\\.quarkus\\.runtime\\.annotations\\.RegisterForReflection",
          MARKER,
          "org\\.osgi\\.service\\.component\\.annotations\\.Component",
          KEPT
              + """
              public @interface %s {
                String name() default ""; Class<?>[] service() default {};
                boolean immediate() default false; String[] property() default {};
              }""",
          "org\\.apache\\.camel\\.spring\\.SpringRouteBuilder",
          "public abstract class %s extends org.apache.camel.builder.RouteBuilder {}",
          "org\\.apache\\.camel\\.impl\\.SimpleRegistry",
          """
          public class %s extends org.apache.camel.support.DefaultRegistry {
            public void put(String name, Object bean) { bind(name, bean); }
          }""",
          "org\\.apache\\.(activemq\\.camel\\.component|camel\\.component\\.activemq6?)\\.ActiveMQComponent",
          """
          public class %1$s extends org.apache.camel.component.jms.JmsComponent {
            public %1$s() {}
            public %1$s(org.apache.camel.CamelContext camel) { super(camel); }
            public static %1$s activeMQComponent() { return new %1$s(); }
            public static %1$s activeMQComponent(String url) {
              %1$s made = new %1$s();
              made.setBrokerURL(url);
              return made;
            }
            public void setBrokerURL(String url) {
              setConnectionFactory(new org.apache.activemq.ActiveMQConnectionFactory(url));
            }
            public void setUserName(String name) { setUsername(name); }
            public void setUsePooledConnection(boolean ignored) {}
            public void setUseSingleConnection(boolean ignored) {}
            public void setTrustAllPackages(boolean ignored) {}
          }""");

  private StandIns() {}

  public static Optional<String> sourceOf(String inPackage, String name) {
    return SOURCES.entrySet().stream()
        .filter(it -> (inPackage + "." + name).matches(it.getKey()))
        .map(it -> "package " + inPackage + "; " + it.getValue().formatted(name))
        .findFirst();
  }
}

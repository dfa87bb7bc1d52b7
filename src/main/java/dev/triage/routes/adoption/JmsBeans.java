package dev.triage.routes.adoption;

import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.routes.language.BeanDeclaration;
import dev.triage.routes.language.Beans;
import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The beans and properties that set up JMS. Those of XML and Java are never made. A YAML bean is
 * made if its classes are there, since a route may use it to send to another broker.
 */
public final class JmsBeans {
  private static final Pattern COMPONENT = Pattern.compile(".*(Jms|ActiveMQ|Sjms2?|AMQP)Component");
  private static final Pattern CONFIGURATION = Pattern.compile(".*(Jms|ActiveMQ)Configuration");
  private static final Pattern FACTORY =
      Pattern.compile(
          "(?i)(?=.*(jms|activemq|\\.mq\\.)).*ConnectionFactory(Bean|Adapter|Proxy)?|(xa)?ConnectionFactory");
  private static final Pattern TRANSACTIONS =
      Pattern.compile(
          ".*((Jms|Jta)TransactionManager|TransactionPolicy|activemq.RedeliveryPolicy)");
  private static final Pattern PROPERTY =
      Pattern.compile("camel\\.(component|beans)\\.([^.]+)(?:\\.(.+))?");

  /** A broker's host and port, or the name of one in the same JVM. */
  private static final Pattern HOST =
      Pattern.compile("(?i)\\b(?:tcp|ssl|nio|amqps?|vm)[+a-z]*://(?:[^/@\\s]*@)?([^/?,)'\"\\s]+)");

  private final Map<String, BeanDeclaration> byName = new LinkedHashMap<>();
  private final List<BeanDeclaration> all = new ArrayList<>();
  private final Set<String> dropped = new HashSet<>();
  private final Secrets secrets;

  public JmsBeans(Secrets secrets) {
    this.secrets = secrets;
  }

  /** Takes out of application.properties what sets up a JMS component or a bean for one. */
  public void readProperties(Properties properties, Place place) {
    Map<String, BeanDeclaration> found = new LinkedHashMap<>();
    for (String key : new TreeSet<>(properties.stringPropertyNames())) {
      Matcher parts = PROPERTY.matcher(key);
      if (!parts.matches()) {
        continue;
      }
      String name = parts.group(2);
      boolean component = parts.group(1).equals("component");
      String written = properties.getProperty("camel.beans." + name, "");
      String type = component ? "JmsComponent" : written;
      BeanDeclaration bean =
          found.computeIfAbsent(
              name, it -> new BeanDeclaration(it, type, List.of(type), new HashMap<>(), place));
      if (parts.group(3) != null) {
        String option = parts.group(3).replaceFirst("^configuration\\.", "");
        bean.properties().put(StringHelper.dashToCamelCase(option), properties.getProperty(key));
      }
      if (component ? !isOurs(name) : !isJms(bean)) {
        found.remove(name);
      } else if (component || !canBeMade(bean)) {
        dropped.add(name);
      }
    }
    found.values().forEach(this::add);
    properties.keySet().removeIf(key -> isOfDropped(PROPERTY.matcher(key.toString())));
  }

  private boolean isOfDropped(Matcher property) {
    return property.matches() && dropped.contains(property.group(2));
  }

  /** An old name is left to a component in lib/ that has it. */
  private static boolean isOurs(String scheme) {
    return Schemes.QUEUE_SCHEMES.contains(scheme)
        || (OldSpellings.scheme(scheme).equals("jms")
            && JmsBeans.class.getResource("/META-INF/services/org/apache/camel/component/" + scheme)
                == null);
  }

  /** Call before any bean is made. A bean that asks for a dropped factory gets Triage's. */
  public void read(Beans beans, CamelContext camel, ConnectionFactory broker) {
    for (BeanDeclaration bean : beans.declared()) {
      if (isJms(bean)) {
        add(bean);
        boolean yaml = bean.place().file().toString().matches("(?is).*\\.ya?ml");
        boolean ofDatabase =
            typeOf(bean).endsWith("Policy")
                && within(bean).anyMatch(it -> typeOf(it).matches(".*(DataSource|Jpa).*"));
        if (!ofDatabase && !(yaml && canBeMade(bean))) {
          dropped.add(bean.name());
          beans.drop(bean.name());
        }
      }
    }
    all.stream()
        .filter(bean -> dropped.contains(bean.name()) && is(FACTORY, bean))
        .forEach(bean -> camel.getRegistry().bind(bean.name(), ConnectionFactory.class, broker));
  }

  /** Call once the builders have run. */
  public void readAdded(Beans beans) {
    beans.addedByBuilders.forEach(this::add);
  }

  private void add(BeanDeclaration bean) {
    all.add(bean);
    byName.putIfAbsent(bean.name(), bean);
    within(bean).forEach(this::learnSecrets);
  }

  private void learnSecrets(BeanDeclaration bean) {
    texts(bean).forEach(secrets::learnUri);
    bean.properties()
        .forEach(
            (name, value) -> {
              if (Secrets.isSensitive(name) && value instanceof String secret) {
                secrets.add(secret);
              }
            });
    // A factory's constructor takes a user and then a password, before or after its URL.
    bean.arguments().stream()
        .filter(it -> it instanceof String text && !HOST.matcher(text).find())
        .skip(1)
        .forEach(password -> secrets.add(password.toString()));
  }

  private static boolean isJms(BeanDeclaration bean) {
    return Stream.of(COMPONENT, CONFIGURATION, FACTORY, TRANSACTIONS).anyMatch(it -> is(it, bean));
  }

  private boolean canBeMade(BeanDeclaration bean) {
    return within(bean)
        .allMatch(it -> !dropped.contains(it.name()) && ClassUtils.isPresent(typeOf(it), null));
  }

  private static boolean is(Pattern kind, BeanDeclaration bean) {
    return kind.matcher(typeOf(bean)).matches();
  }

  private static String typeOf(BeanDeclaration bean) {
    return bean.type().replaceAll("^#class:|[(#].*", "");
  }

  boolean isDropped(String name) {
    return dropped.contains(name);
  }

  boolean hasDroppedTransactions() {
    return all.stream().anyMatch(it -> isDropped(it.name()) && typeOf(it).endsWith("Manager"));
  }

  boolean isTransactionPolicy(String name) {
    return named(name, null).filter(it -> typeOf(it).endsWith("TransactionPolicy")).isPresent();
  }

  /** Files of separate applications may each have one of this name. */
  Optional<BeanDeclaration> named(String name, @Nullable Place near) {
    return all.stream()
        .filter(it -> it.name().equals(name))
        .filter(it -> near != null && it.place().file().equals(near.file()))
        .findFirst()
        .or(() -> Optional.ofNullable(byName.get(name)));
  }

  Optional<BeanDeclaration> component(String scheme, Place near) {
    return named(scheme, near).filter(bean -> is(COMPONENT, bean));
  }

  /** The connection factories that no other of these beans holds. */
  Stream<BeanDeclaration> looseFactories() {
    return all.stream()
        .filter(bean -> is(FACTORY, bean))
        .filter(
            bean ->
                all.stream()
                    .filter(other -> is(FACTORY, other) || is(COMPONENT, other))
                    .flatMap(other -> within(other).skip(1))
                    .noneMatch(inner -> inner.name().equals(bean.name())));
  }

  /** What a component sets for all its endpoints, as an endpoint's options would say it. */
  Map<String, String> defaultsOf(BeanDeclaration component) {
    Map<String, String> options = new TreeMap<>();
    within(component)
        .forEach(
            bean ->
                bean.properties()
                    .forEach(
                        (name, value) -> {
                          if (is(COMPONENT, bean) || is(CONFIGURATION, bean)) {
                            options.putIfAbsent(OldSpellings.option("jms", name), optionOf(value));
                          } else if (name.equalsIgnoreCase("clientId")) {
                            options.putIfAbsent("clientId", optionOf(value));
                          }
                        }));
    return options;
  }

  private static String optionOf(Object value) {
    if (value instanceof BeanDeclaration bean) {
      return bean.name().isEmpty() ? "#class:" + typeOf(bean) : "#bean:" + bean.name();
    }
    return value.toString();
  }

  /** The hosts of a bean's broker, or else its maker's package if that is not ActiveMQ's. */
  Set<String> brokerOf(BeanDeclaration bean) {
    Set<String> hosts = hostsIn(within(bean).flatMap(JmsBeans::texts));
    if (hosts.isEmpty()) {
      within(bean)
          .filter(it -> is(FACTORY, it) && typeOf(it).matches("com\\.(ibm|tibco|solace\\w*)\\..*"))
          .forEach(it -> hosts.add(ClassUtils.getPackageName(typeOf(it))));
    }
    return hosts;
  }

  static Set<String> hostsIn(Stream<String> texts) {
    return texts
        .flatMap(text -> HOST.matcher(text).results())
        .map(host -> host.group(1).toLowerCase(Locale.ROOT))
        .map(host -> host.replaceFirst("^(127\\.0\\.0\\.1|0\\.0\\.0\\.0)\\b", "localhost"))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Stream<String> texts(BeanDeclaration bean) {
    return valuesOf(bean).filter(String.class::isInstance).map(String.class::cast);
  }

  private Stream<BeanDeclaration> within(BeanDeclaration bean) {
    List<BeanDeclaration> found = new ArrayList<>(List.of(bean));
    for (int i = 0; i < found.size(); i++) {
      valuesOf(found.get(i))
          .map(it -> it instanceof String text ? byName.get(nameIn(text)) : it)
          .filter(it -> it instanceof BeanDeclaration && !found.contains(it))
          .forEach(it -> found.add((BeanDeclaration) it));
    }
    return found.stream();
  }

  /** The name in a reference such as {@code #bean:name}; empty for any other text. */
  static String nameIn(String value) {
    return value.startsWith("#") ? value.replaceFirst("^#(bean:)?", "") : "";
  }

  private static Stream<?> valuesOf(BeanDeclaration bean) {
    return Stream.concat(bean.arguments().stream(), bean.properties().values().stream())
        .flatMap(value -> value instanceof List<?> list ? list.stream() : Stream.of(value));
  }
}

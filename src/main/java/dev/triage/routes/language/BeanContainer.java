package dev.triage.routes.language;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.triage.camel.Surroundings;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.beans.Introspector;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.BeanRepository;
import org.apache.camel.support.DefaultRegistry;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.CachedIntrospectionResults;
import org.springframework.beans.TypeConverter;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.CannotLoadBeanClassException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.BeanExpressionResolver;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.expression.StandardBeanExpressionResolver;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.util.ReflectionUtils;

/**
 * Makes the beans of XML and Java files, each when Camel first asks for it. So a bean that no route
 * needs may have a class or a placeholder that is missing.
 */
final class BeanContainer implements BeanRepository, AutoCloseable {
  /** The attribute of a definition that only another container can make. It has the tag's name. */
  static final String FOREIGN = "foreign";

  final DefaultListableBeanFactory factory = new Factory();

  private final CamelContext camel;
  private final List<RouteFile> files;
  private final Beans beans;
  private final List<String> notes;
  private final Map<Class<?>, List<String>> byType = new ConcurrentHashMap<>();

  BeanContainer(
      CamelContext camel,
      List<RouteFile> files,
      Beans beans,
      RouteProperties properties,
      List<String> notes) {
    this.camel = camel;
    this.files = files;
    this.beans = beans;
    this.notes = notes;
    factory.setAllowBeanDefinitionOverriding(true);
    DefaultConversionService conversions = new DefaultConversionService();
    conversions.addConverter(String.class, Duration.class, DurationFormatterUtils::detectAndParse);
    factory.setConversionService(conversions);
    factory.addEmbeddedValueResolver(properties::fill);
    BeanExpressionResolver spel = new StandardBeanExpressionResolver();
    factory.setBeanExpressionResolver(
        (text, context) -> spel.evaluate(text == null ? null : properties.fill(text), context));
    factory.registerResolvableDependency(CamelContext.class, camel);
    factory.registerResolvableDependency(Environment.class, environment(properties));
    Injection.install(factory, camel);
    ((DefaultRegistry) camel.getRegistry()).addBeanRepository(this);
  }

  private static Environment environment(RouteProperties properties) {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addFirst(
            new PropertySource<>("routes") {
              @Override
              public @Nullable Object getProperty(String name) {
                return properties.get(name);
              }
            });
    return environment;
  }

  <T> void supply(String name, Class<T> type, Supplier<T> supplier) {
    if (!name.isEmpty()) {
      factory.registerBeanDefinition(name, new RootBeanDefinition(type, supplier));
    }
  }

  private List<String> namesOf(Class<?> type) {
    return Stream.of(factory.getBeanNamesForType(type, true, false))
        .filter(
            name -> !beans.isDropped(name) && factory.getBeanDefinition(name).isAutowireCandidate())
        .toList();
  }

  @Override
  public @Nullable Object lookupByName(String name) {
    if (!factory.containsBean(name) || beans.isDropped(name)) {
      return null;
    }
    // This is also asked for each message, by a step that names its bean at run time.
    if (!factory.containsSingleton(name)) {
      beans.find(name, null);
    }
    try {
      return factory.getBean(name);
    } catch (BeansException | LinkageError e) {
      throw explain(e, name);
    }
  }

  @Override
  public <T> @Nullable T lookupByNameAndType(String name, Class<T> type) {
    Object bean = lookupByName(name);
    return type.isInstance(bean) ? type.cast(bean) : null;
  }

  @Override
  public <T> Map<String, T> findByTypeWithName(Class<T> type) {
    Map<String, T> found = new LinkedHashMap<>();
    // Spring tries each missing class again whenever it is asked, which a step may do for each
    // message.
    for (String name :
        camel.isStarted() ? byType.computeIfAbsent(type, this::namesOf) : namesOf(type)) {
      found.put(name, Objects.requireNonNull(lookupByNameAndType(name, type)));
    }
    return found;
  }

  @Override
  public <T> Set<T> findByType(Class<T> type) {
    return new LinkedHashSet<>(findByTypeWithName(type).values());
  }

  /** Blames the innermost declared bean that failed. */
  private RuntimeException explain(Throwable thrown, String wanted) {
    String name = wanted;
    String missing = null;
    for (Throwable cause : ObjectHelper.createExceptionIterable(thrown)) {
      if (cause instanceof ConfigException known) {
        return known;
      }
    }
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      String failed = cause instanceof BeanCreationException it ? it.getBeanName() : null;
      if (cause instanceof CannotLoadBeanClassException it) {
        failed = it.getBeanName();
        missing = it.getBeanClassName();
      }
      name = failed != null && placeOf(failed).isPresent() ? failed : name;
    }
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(thrown);
    Place place = placeOf(name).orElse(null);
    if (place == null) {
      return new IllegalStateException("The bean " + name + " cannot be made: " + cause, thrown);
    }
    if (cause instanceof PlaceholderResolutionException unset) {
      return RouteProperties.notSet(unset, lineWith(unset.getPlaceholder(), place));
    } else if (missing != null || cause instanceof ClassNotFoundException) {
      return place.error(
          "the bean %s needs the class %s, which is not found. Put its source in the routes folder, or its jar in lib/."
              .formatted(
                  name, cause instanceof ClassNotFoundException ? cause.getMessage() : missing));
    }
    String why = cause instanceof BeansException ? cause.getMessage() : cause.toString();
    return place.error("the bean " + name + " cannot be made: " + why);
  }

  private Optional<Place> placeOf(String name) {
    return beans.find(factory.canonicalName(name), null).map(BeanDeclaration::place);
  }

  private Place lineWith(String text, Place from) {
    return files.stream()
        .filter(file -> file.path().equals(from.file()))
        .findFirst()
        .map(file -> file.find(text, from.line()))
        .orElse(from);
  }

  /** These caches are static, and would keep the classes of every version of the routes. */
  @Override
  public void close() {
    factory.destroySingletons();
    CachedIntrospectionResults.clearClassLoader(factory.getBeanClassLoader());
    ReflectionUtils.clearCache();
    AnnotationUtils.clearCache();
    ResolvableType.clearCache();
    Introspector.flushCaches();
    TypeFactory.defaultInstance().clearCache();
  }

  @SuppressWarnings("serial")
  private final class Factory extends DefaultListableBeanFactory {
    /** Spring would load every bean's class to look at it, and fail at one that is missing. */
    @Override
    public String[] getBeanNamesForType(ResolvableType type, boolean prototypes, boolean eager) {
      return Stream.of(super.getBeanNamesForType(type, prototypes, false))
          .filter(name -> !beans.isDropped(name))
          .toArray(String[]::new);
    }

    @Override
    public String[] getBeanNamesForType(
        @Nullable Class<?> type, boolean prototypes, boolean eager) {
      return super.getBeanNamesForType(type, prototypes, false);
    }

    @Override
    protected Object createBean(
        String name, RootBeanDefinition bean, @Nullable Object @Nullable [] arguments) {
      Object standIn = Surroundings.of(camel).beanInPlaceOf(name);
      if (standIn != null) {
        return standIn;
      }
      Object tag = bean.getAttribute(FOREIGN);
      if (tag != null) {
        throw new BeanCreationException(
            name, "<" + tag + "> needs its own container. Declare a <bean> in its place.");
      }
      return super.createBean(name, bean, arguments);
    }

    /** A class may ask for what only its old application had, and no route may need it. */
    @Override
    public @Nullable Object resolveDependency(
        DependencyDescriptor wanted,
        @Nullable String bean,
        @Nullable Set<String> used,
        @Nullable TypeConverter converter) {
      try {
        return super.resolveDependency(wanted, bean, used, converter);
      } catch (NoSuchBeanDefinitionException e) {
        if (e instanceof NoUniqueBeanDefinitionException || bean == null) {
          throw e;
        }
        Class<?> type = wanted.getDependencyType();
        Object found = camel.getRegistry().findSingleByType(type);
        if (found == null) {
          notes.add(
              "%s: no bean is a %s, so %s gets null for it. If a route needs one, declare it."
                  .formatted(
                      placeOf(bean)
                          .map(it -> lineWith(type.getSimpleName(), it))
                          .map(Place::toString)
                          .orElse(bean),
                      type.getName(),
                      bean));
        }
        return found;
      }
    }
  }
}

package dev.triage.routes.language;

import dev.triage.config.Place;
import dev.triage.routes.language.Loading.NamedBuilders;
import dev.triage.routes.language.Loading.NamedBuilders.Kind;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.BindToRegistry;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.spi.ClassResolver;
import org.apache.camel.support.PluginHelper;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/**
 * Declares Java classes as beans, and picks the route builders among them. Each builder in the
 * folder's sources runs. One in a jar runs only if it is named, since a library may have its own.
 */
final class JavaBuilders {
  private static final Map<String, Kind> PROPERTIES =
      Map.of(
          "camel.main.routesBuilderClasses", Kind.CLASS,
          "camel.main.basePackageScan", Kind.PACKAGE);

  private final Loading loading;

  /** The beans to run, each with the error handler of the context that names it. */
  private final Map<String, String> running = new LinkedHashMap<>();

  private final Map<String, Place> declared = new HashMap<>();

  JavaBuilders(Loading loading) {
    this.loading = loading;
  }

  void declare(Map<Class<?>, RouteFile> classes) {
    classes.forEach(
        (type, file) -> {
          Class<?> named = type.isAnonymousClass() ? type.getEnclosingClass() : type;
          Place place = file.find("class " + named.getSimpleName(), 0);
          if (!isActive(type)) {
            loading.notes.add(place + ": this class is skipped: its @Profile is not active.");
          } else if (isBuilder(type) || isComponent(type)) {
            declareClass(type, place, "", method -> file.find(method + "(", place.line()));
          }
        });
  }

  private static boolean isBuilder(Class<?> type) {
    // An anonymous builder is its method's to add, but a main method is never called here.
    Method around = type.getEnclosingMethod();
    return makesRoutes(type)
        && (type.isAnonymousClass()
            ? around != null && around.getName().equals("main")
            : isConcrete(type));
  }

  private static boolean makesRoutes(Class<?> type) {
    return RoutesBuilder.class.isAssignableFrom(type)
        || LambdaRouteBuilder.class.isAssignableFrom(type);
  }

  private static boolean isComponent(Class<?> type) {
    return isConcrete(type)
        && Stream.of(type.getAnnotations()).anyMatch(JavaBuilders::declaresBean);
  }

  private static boolean declaresBean(Annotation annotation) {
    Class<?> kind = annotation.annotationType();
    return kind.getSimpleName()
            .matches("Component|BindToRegistry|Named|ApplicationScoped|Singleton|Dependent")
        || AnnotatedElementUtils.isAnnotated(kind, Component.class);
  }

  private static boolean isConcrete(Class<?> type) {
    return !Modifier.isAbstract(type.getModifiers())
        && (type.getEnclosingClass() == null || Modifier.isStatic(type.getModifiers()));
  }

  private boolean isActive(AnnotatedElement element) {
    Profile profile = element.getAnnotation(Profile.class);
    return profile == null || loading.properties.isActive(profile.value());
  }

  private void declareClass(
      Class<?> type, Place place, String errorHandler, Function<String, Place> placeOfMethod) {
    List<String> names =
        loading.beans.declared().stream()
            .filter(bean -> bean.type().equals(type.getName()))
            .map(BeanDeclaration::name)
            .filter(loading.container().factory::containsBeanDefinition)
            .toList();
    if (names.isEmpty()) {
      if (!isComponent(type)
          && Stream.of(type.getDeclaredConstructors()).noneMatch(JavaBuilders::isCallable)) {
        loading.notes.add(
            place + ": this builder needs arguments, so it runs only if another builder adds it.");
        return;
      }
      String name = nameOf(type);
      register(name, new RootBeanDefinition(type), type, place);
      for (Method method : type.getDeclaredMethods()) {
        declareMethod(name, method, placeOfMethod);
      }
      names = List.of(name);
    }
    if (makesRoutes(type)) {
      names.forEach(name -> running.put(name, errorHandler));
    }
  }

  private static boolean isCallable(Constructor<?> constructor) {
    return constructor.getParameterCount() == 0
        || constructor.getAnnotations().length > 0
        || Stream.of(constructor.getParameterAnnotations()).allMatch(it -> it.length > 0);
  }

  /** The name that its annotation gives, or else the one that Spring would. */
  private String nameOf(Class<?> type) {
    String given =
        Stream.of(type.getAnnotations())
            .filter(JavaBuilders::declaresBean)
            .map(it -> Objects.toString(AnnotationUtils.getValue(it), ""))
            .filter(it -> !it.isEmpty())
            .findFirst()
            .orElse("");
    String usual =
        type.isAnnotationPresent(BindToRegistry.class)
            ? type.getSimpleName()
            : ClassUtils.getShortNameAsProperty(type);
    boolean taken = type.isAnonymousClass() || loading.container().factory.containsBean(usual);
    return !given.isEmpty() ? given : taken ? type.getName() : usual;
  }

  private void declareMethod(String owner, Method method, Function<String, Place> placeOfMethod) {
    Bean annotation = AnnotatedElementUtils.findMergedAnnotation(method, Bean.class);
    if (annotation == null || !isActive(method)) {
      return;
    }
    RootBeanDefinition bean = new RootBeanDefinition();
    if (Modifier.isStatic(method.getModifiers())) {
      bean.setBeanClass(method.getDeclaringClass());
    } else {
      bean.setFactoryBeanName(owner);
    }
    bean.setUniqueFactoryMethodName(method.getName());
    bean.setResolvedFactoryMethod(method);
    bean.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
    bean.setPrimary(method.isAnnotationPresent(Primary.class));
    bean.setInitMethodName(annotation.initMethod().isEmpty() ? null : annotation.initMethod());
    bean.setDestroyMethodName(annotation.destroyMethod());
    String name = annotation.name().length > 0 ? annotation.name()[0] : method.getName();
    register(name, bean, method.getReturnType(), placeOfMethod.apply(method.getName()));
    if (makesRoutes(method.getReturnType())) {
      running.put(name, "");
    }
  }

  private void register(String name, BeanDefinition bean, Class<?> type, Place place) {
    Place other = declared.put(name, place);
    if (other != null) {
      throw place.error("another bean is named %s too, at %s. Rename one.".formatted(name, other));
    }
    loading.container().factory.registerBeanDefinition(name, bean);
    loading.beans.declare(new BeanDeclaration(name, type.getName(), place));
  }

  void declareNamed() {
    List<NamedBuilders> all = new ArrayList<>(loading.named);
    Place properties = new Place(loading.properties.ownFile(), 0);
    new TreeMap<>(PROPERTIES)
        .forEach(
            (property, kind) -> {
              String names = Objects.toString(loading.properties.get("triage." + property), "");
              for (String name : names.strip().split("\\s*,\\s*", -1)) {
                if (!name.isEmpty()) {
                  all.add(new NamedBuilders(kind, name, type -> true, "", properties));
                }
              }
            });
    for (NamedBuilders named : all) {
      loading.attempt(() -> declareNamed(named));
    }
  }

  private void declareNamed(NamedBuilders named) {
    if (named.kind() == Kind.BEAN) {
      if (!loading.container().factory.containsBean(named.name())) {
        throw named
            .place()
            .error(
                "no bean is named "
                    + named.name()
                    + ". Declare it, or put its source in the routes folder.");
      }
      running.put(named.name(), named.errorHandler());
      return;
    }
    List<Class<?>> found = classesOf(named).filter(JavaBuilders::isBuilder).toList();
    if (found.isEmpty()
        && named.kind() == Kind.PACKAGE
        && !named.place().file().equals(loading.properties.ownFile())) {
      // Many contexts scan a package that never had a builder.
      loading.notes.add(named.place() + ": no route builder is found in " + named.name() + ".");
    } else if (found.isEmpty()) {
      throw named
          .place()
          .error(
              "no route builder is found %s %s. Put its source in the routes folder, or its jar in lib/."
                  .formatted(named.kind() == Kind.CLASS ? "with the name" : "in", named.name()));
    }
    found.stream()
        .filter(named.chosen())
        .filter(this::isActive)
        .forEach(it -> declareClass(it, named.place(), named.errorHandler(), any -> named.place()));
  }

  private Stream<Class<?>> classesOf(NamedBuilders named) {
    ClassResolver classes = loading.camel.getClassResolver();
    if (named.kind() == Kind.CLASS) {
      return Stream.ofNullable(classes.resolveClass(named.name()));
    }
    Stream<Class<?>> declared =
        loading.beans.declared().stream()
            .filter(bean -> bean.type().startsWith(named.name() + "."))
            .flatMap(bean -> Stream.<Class<?>>ofNullable(classes.resolveClass(bean.type())));
    Stream<Class<?>> inJars =
        PluginHelper.getPackageScanClassResolver(loading.camel)
            .findImplementations(RoutesBuilder.class, named.name())
            .stream()
            .filter(type -> !type.isAnonymousClass())
            .sorted(Comparator.comparing(Class::getName));
    return Stream.concat(declared, inJars);
  }

  Map<RoutesBuilder, Place> make() {
    Map<RoutesBuilder, Place> builders = new LinkedHashMap<>();
    running.forEach(
        (name, errorHandler) ->
            loading.attempt(
                () -> {
                  String bean = loading.container().factory.canonicalName(name);
                  Place place = loading.beans.find(bean, null).orElseThrow().place();
                  builders.put(builderOf(name, errorHandler, place), place);
                }));
    return builders;
  }

  private RoutesBuilder builderOf(String name, String errorHandler, Place place) {
    Object bean = loading.container().lookupByName(name);
    if (bean instanceof LambdaRouteBuilder lambda) {
      bean =
          new RouteBuilder() {
            @Override
            public void configure() throws Exception {
              lambda.accept(this);
            }
          };
    }
    if (bean instanceof RouteBuilder builder) {
      builder.addLifecycleInterceptor(new AroundConfigure(errorHandler, loading.beans, place));
    }
    if (bean instanceof RoutesBuilder builder) {
      return builder;
    }
    throw place.error("the bean " + name + " is not a RouteBuilder. Name one that is.");
  }
}

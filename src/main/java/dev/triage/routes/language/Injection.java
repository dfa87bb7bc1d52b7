package dev.triage.routes.language;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.FluentProducerTemplate;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.support.PluginHelper;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.FatalBeanException;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.annotation.AutowiredAnnotationBeanPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.CommonAnnotationBeanPostProcessor;
import org.springframework.context.annotation.ContextAnnotationAutowireCandidateResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ReflectionUtils;

/** Gives a bean what its annotations ask for: those of Spring, of Camel and of CDI. */
final class Injection {
  /** These would read a queue without Triage, or look as if they did. */
  private static final Set<String> CONSUMING = Set.of("Consume", "JmsListener");

  private Injection() {}

  static void install(DefaultListableBeanFactory factory, CamelContext camel) {
    factory.setParameterNameDiscoverer(new DefaultParameterNameDiscoverer());
    factory.setAutowireCandidateResolver(new Values());
    factory.registerResolvableDependency(
        ProducerTemplate.class, (ObjectFactory<?>) camel::createProducerTemplate);
    factory.registerResolvableDependency(
        FluentProducerTemplate.class, (ObjectFactory<?>) camel::createFluentProducerTemplate);
    AutowiredAnnotationBeanPostProcessor autowired = new AutowiredAnnotationBeanPostProcessor();
    autowired.setBeanFactory(factory);
    factory.addBeanPostProcessor(autowired);
    factory.addBeanPostProcessor(
        new BeanPostProcessor() {
          @Override
          public Object postProcessBeforeInitialization(Object bean, String name) {
            ReflectionUtils.doWithMethods(bean.getClass(), Injection::refuseConsumer);
            try {
              PluginHelper.getBeanPostProcessor(camel).postProcessBeforeInitialization(bean, name);
            } catch (Exception e) {
              throw RuntimeCamelException.wrapRuntimeException(e);
            }
            return bean;
          }
        });
    CommonAnnotationBeanPostProcessor lifecycle = new CommonAnnotationBeanPostProcessor();
    lifecycle.setBeanFactory(factory);
    factory.addBeanPostProcessor(lifecycle);
  }

  private static void refuseConsumer(Method method) {
    for (Annotation annotation : method.getAnnotations()) {
      String name = annotation.annotationType().getSimpleName();
      if (CONSUMING.contains(name)) {
        throw new FatalBeanException(
            "@%s would get none of Triage's guarantees. Write a route that calls %s as a bean."
                .formatted(name, method.getName()));
      }
    }
  }

  /** Reads MicroProfile's ConfigProperty as Spring's Value. */
  private static final class Values extends ContextAnnotationAutowireCandidateResolver {
    @Override
    protected @Nullable Object findValue(Annotation[] annotations) {
      for (Annotation annotation : annotations) {
        if (annotation.annotationType().getSimpleName().equals("ConfigProperty")) {
          MergedAnnotation<?> property = MergedAnnotation.from(annotation);
          return "${"
              + property.getString("name")
              + (property.hasDefaultValue("defaultValue")
                  ? "}"
                  : ":" + property.getString("defaultValue") + "}");
        }
      }
      return super.findValue(annotations);
    }
  }
}

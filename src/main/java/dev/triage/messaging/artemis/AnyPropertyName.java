package dev.triage.messaging.artemis;

import jakarta.jms.Connection;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lets a connection's messages have properties such as Content-Type, as Classic's do. Core carries
 * any name, but its JMS client takes only Java identifiers, and a route's send would fail.
 */
record AnyPropertyName(Object target) implements InvocationHandler {
  static Connection on(Connection connection) {
    return (Connection) wrap(connection);
  }

  private static Object wrap(Object target) {
    Class<?>[] jms =
        ClassUtils.getAllInterfaces(target.getClass()).stream()
            .filter(type -> type.getPackageName().equals("jakarta.jms"))
            .toArray(Class<?>[]::new);
    return Proxy.newProxyInstance(
        AnyPropertyName.class.getClassLoader(), jms, new AnyPropertyName(target));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Proxy other
          && Proxy.getInvocationHandler(other) instanceof AnyPropertyName handler) {
        arguments[i] = handler.target;
      }
    }
    try {
      Object result = method.invoke(target, arguments);
      return result instanceof Session
              || result instanceof MessageProducer
              || result instanceof Message
          ? wrap(result)
          : result;
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof JMSRuntimeException
          && target instanceof ActiveMQMessage message
          && method.getName().matches("set\\w+Property")) {
        message.getCoreMessage().putObjectProperty((String) arguments[0], arguments[1]);
        return null;
      }
      throw Objects.requireNonNull(e.getCause());
    }
  }
}

package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.Endpoint;
import org.apache.camel.Processor;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.spi.InterceptSendToEndpoint;
import org.apache.camel.support.DefaultInterceptSendToEndpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedSupportTest {
  @Test
  void anInterceptorThatCamelAppliesFirstStillStandsBeforeTheGuard(@TempDir Path folder)
      throws Exception {
    try (DefaultCamelContext camel = new DefaultCamelContext()) {
      new FeedSupport(camel, new ActiveMQConnectionFactory("vm://unused"));
      String uri = "file://" + folder;
      Endpoint file = camel.getComponent("file").createEndpoint(uri);
      Processor steps = exchange -> {};
      var intercepted = new DefaultInterceptSendToEndpoint(file, true);
      intercepted.setBefore(steps);

      camel.addEndpoint(uri, intercepted);

      assertThat(camel.getEndpoint(uri))
          .isInstanceOfSatisfying(
              InterceptSendToEndpoint.class,
              interceptor -> {
                assertThat(interceptor.getBefore()).isSameAs(steps);
                assertThat(interceptor.isSkip()).isTrue();
                assertThat(((FeedEndpoint) interceptor.getOriginalEndpoint()).getEndpoint())
                    .isSameAs(file);
              });
    }
  }
}

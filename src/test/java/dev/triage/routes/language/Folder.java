package dev.triage.routes.language;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A routes folder that a test fills and loads, with no broker. */
public record Folder(Path path, Secrets secrets) {
  public Folder(Path path) {
    this(path, new Secrets());
  }

  public static String spring(String content) {
    return "<beans xmlns='http://www.springframework.org/schema/beans'"
        + " xmlns:p='http://www.springframework.org/schema/p'"
        + " xmlns:context='http://www.springframework.org/schema/context'>"
        + content.replace(
            "<camelContext", "<camelContext xmlns='http://camel.apache.org/schema/spring'")
        + "</beans>";
  }

  /** A builder whose configure method begins on line 1. */
  public static String javaRoute(String name, String configure) {
    return "import org.apache.camel.*; public class %s extends org.apache.camel.builder.RouteBuilder { public void configure() throws Exception { %s }}"
        .formatted(name, configure);
  }

  public Folder write(String name, String text) {
    return write(name, text.getBytes(StandardCharsets.UTF_8));
  }

  public Folder write(String name, byte[] bytes) {
    try {
      Files.createDirectories(path.resolve(name).getParent());
      Files.write(path.resolve(name), bytes);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Routes load() {
    return Routes.load(path, Map.of("FROM_ENV", "env"), secrets, Clock.system());
  }

  public void isRefused(String... parts) {
    assertThatThrownBy(() -> load().close())
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(parts);
  }

  public static String ask(Routes routes, String uri, Object body) {
    return routes.camel().createProducerTemplate().requestBody(uri, body, String.class);
  }

  public static List<String> feedsOf(Routes routes) {
    return routes.feeds().stream().map(feed -> feed.plan().name()).toList();
  }
}

package dev.triage.routes;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.engine.DefaultResourceLoader;
import org.apache.camel.spi.Resource;

/** Finds a file that a route names in the routes folder, where Camel would not find it at all. */
final class FolderResources extends DefaultResourceLoader {
  private final Path folder;

  FolderResources(CamelContext camel, Path folder) {
    super(camel);
    this.folder = folder;
  }

  @Override
  public Resource resolveResource(String uri) {
    Resource stock = super.resolveResource(uri);
    String name = uri.replaceFirst("^(file|classpath):", "");
    if (name.contains(":") || stock.exists()) {
      return stock;
    }
    Path file = folder.resolve(name).toAbsolutePath();
    return Files.isRegularFile(file) ? super.resolveResource("file:" + file) : stock;
  }
}

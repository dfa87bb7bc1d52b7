package dev.triage.routes.language;

import dev.triage.config.Place;
import dev.triage.config.SmallFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.camel.NamedNode;
import org.apache.camel.RoutesBuilder;

/** A language that routes are written in. All that comes after it works on Camel's model. */
public interface RouteLanguage {
  /** The second half of a load, for which the files of all languages have been read. */
  interface Builders {
    /** Each builder, with where it is written. Beans may be made now. */
    Map<RoutesBuilder, Place> make() throws Exception;
  }

  boolean accepts(Path file);

  default String text(Path file) {
    return SmallFile.text(file, new Place(file, 0));
  }

  /** Whether a file that it accepts is loaded even though another file mentions its name. */
  default boolean isSurelyRoutes(Path file, String text) {
    return true;
  }

  /** The name that Camel's model gives as the location of the file's nodes. */
  default String locationOf(String pathInFolder) {
    return pathInFolder;
  }

  /** Parses the files and declares what they have around their routes. It makes no bean. */
  Builders read(List<RouteFile> files, Loading loading);

  /** Where a node stands whose location is this file. */
  default Place locate(RouteFile file, NamedNode node) {
    return file.at(node.getLineNumber());
  }
}

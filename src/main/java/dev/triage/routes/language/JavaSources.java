package dev.triage.routes.language;

import dev.triage.camel.definition.Catalog;
import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.definition.StandIns;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Compiles a folder's Java files together, in memory, into a class loader of their own. */
final class JavaSources extends ClassLoader {
  static final String NAME = "routes";

  private static final Pattern NO_PACKAGE = Pattern.compile("package (\\S+) does not exist");
  private static final Pattern NO_SYMBOL = Pattern.compile("symbol: +(?:class|variable) (\\w+)");
  private static final Pattern IMPORT = Pattern.compile("\\bimport\\s+([\\w.]+)\\.(\\w+)\\s*;");

  private final Map<String, byte[]> compiled = new HashMap<>();

  /** The file of each class, by its binary name. */
  private final Map<String, RouteFile> origins = new TreeMap<>();

  JavaSources() {
    super(NAME, JavaSources.class.getClassLoader());
  }

  /** Returns the compiler's errors. */
  List<ConfigException> compile(List<RouteFile> files) {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
    List<Source> sources = new ArrayList<>(standInsFor(files));
    files.forEach(
        file -> sources.add(new Source(file.location(), OldSpellings.java(file.text()), file)));
    List<String> options =
        List.of(
            "-g",
            "-parameters",
            "-proc:none",
            "-nowarn",
            "-sourcepath",
            "",
            "-classpath",
            System.getProperty("java.class.path"));
    try (Output output = new Output(compiler.getStandardFileManager(said, Locale.ROOT, null))) {
      compiler.getTask(Writer.nullWriter(), output, said, options, null, sources).call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    var errors =
        said.getDiagnostics().stream().filter(it -> it.getKind() == Diagnostic.Kind.ERROR).toList();
    return errors.stream()
        .filter(it -> !followsFromImport(it, errors))
        .map(it -> mistake(it, files.get(0)))
        .toList();
  }

  private List<Source> standInsFor(List<RouteFile> files) {
    Map<String, Source> standIns = new TreeMap<>();
    for (RouteFile file : files) {
      for (MatchResult found : IMPORT.matcher(file.text()).results().toList()) {
        String name = found.group(1) + "." + found.group(2);
        StandIns.sourceOf(found.group(1), found.group(2))
            .filter(text -> !ClassUtils.isPresent(name, getParent()))
            .ifPresent(text -> standIns.put(name, new Source(name + ".java", text, null)));
      }
    }
    return List.copyOf(standIns.values());
  }

  /** Each use of a class that could not be imported is an error too. The import's says enough. */
  private static boolean followsFromImport(Diagnostic<?> error, List<? extends Diagnostic<?>> all) {
    Matcher symbol = NO_SYMBOL.matcher(error.getMessage(Locale.ROOT));
    return symbol.find()
        && error.getSource() instanceof Source source
        && IMPORT
            .matcher(source.text)
            .results()
            .filter(it -> it.group(2).equals(symbol.group(1)) && !isIn(it, error))
            .anyMatch(
                it ->
                    all.stream()
                        .anyMatch(other -> source.equals(other.getSource()) && isIn(it, other)));
  }

  private static boolean isIn(MatchResult text, Diagnostic<?> error) {
    return text.start() <= error.getPosition() && error.getPosition() < text.end();
  }

  private static ConfigException mistake(Diagnostic<?> error, RouteFile otherwise) {
    Place place =
        error.getSource() instanceof Source source && source.file != null
            ? source.file.at((int) error.getLineNumber())
            : otherwise.at(0);
    String problem = error.getMessage(Locale.ROOT).replaceAll("\\s*\\R\\s*", "; ");
    Optional<String> artifact =
        NO_PACKAGE
            .matcher(problem)
            .results()
            .findFirst()
            .flatMap(it -> Catalog.artifactOf(it.group(1)));
    String fix = "";
    if (problem.contains("package javax.")) {
      fix = " Camel 4 has jakarta.* in the place of Java EE's javax.*.";
    } else if (artifact.isPresent()) {
      fix = " It is in %s. %s".formatted(artifact.get(), Catalog.howToAdd(artifact.get()));
    } else if (problem.contains("does not exist") || problem.matches(".*symbol: +class .*")) {
      fix = " Put its source in the routes folder, or its jar in lib/.";
    }
    return place.error("this does not compile: " + problem.replaceAll(" +", " ") + "." + fix);
  }

  /** The classes of the folder's files, each with its file. */
  Map<Class<?>, RouteFile> classes() {
    Map<Class<?>, RouteFile> classes = new LinkedHashMap<>();
    origins.forEach((name, file) -> classes.put(ClassUtils.resolveClassName(name, this), file));
    return classes;
  }

  /** A source in the folder wins over a class of the same name in a jar. */
  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    byte[] bytes = compiled.get(name);
    if (bytes == null) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
  }

  private static final class Source extends SimpleJavaFileObject {
    private final String text;
    private final @Nullable RouteFile file;

    Source(String name, String text, @Nullable RouteFile file) {
      super(URI.create("source:/" + name), JavaFileObject.Kind.SOURCE);
      this.text = text;
      this.file = file;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreErrors) {
      return text;
    }

    /** A file may have any name. */
    @Override
    public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
      return !simpleName.endsWith("-info") || getName().endsWith(simpleName + ".java");
    }
  }

  private final class Output extends ForwardingJavaFileManager<JavaFileManager> {
    Output(JavaFileManager files) {
      super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        JavaFileManager.Location location, String name, JavaFileObject.Kind kind, FileObject from) {
      if (from instanceof Source source && source.file != null) {
        origins.put(name, source.file);
      }
      return new SimpleJavaFileObject(URI.create("class:/class"), kind) {
        @Override
        public OutputStream openOutputStream() {
          return new ByteArrayOutputStream() {
            @Override
            public void close() {
              compiled.put(name, toByteArray());
            }
          };
        }
      };
    }
  }
}

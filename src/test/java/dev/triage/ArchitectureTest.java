package dev.triage;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds what docs/architecture.md says of the packages. */
class ArchitectureTest {
  private static final String ROOT = "dev.triage.";
  private static final String BASE = "policy util model config ";
  private static final String CORE = BASE + "ledger alert gate messaging deadletter delivery ";
  private static final String ALL_BELOW_APP =
      CORE
          + "call status history tracing partner camel routes deadletter.recovery messaging.activemq messaging.artemis ";

  /** What each package may import. A subpackage that is not listed counts as its parent. */
  private static final Map<String, String> MAY_IMPORT =
      Map.ofEntries(
          Map.entry("policy", ""),
          Map.entry("util", ""),
          Map.entry("model", "policy util"),
          Map.entry("config", "policy util"),
          Map.entry("ledger", BASE),
          Map.entry("messaging", BASE),
          Map.entry("messaging.activemq", BASE + "messaging"),
          Map.entry("messaging.artemis", BASE + "messaging messaging.activemq"),
          Map.entry("alert", BASE + "ledger"),
          Map.entry("gate", BASE + "ledger alert"),
          Map.entry("partner", BASE + "ledger alert gate"),
          Map.entry("deadletter", BASE + "ledger alert messaging"),
          Map.entry("deadletter.recovery", BASE + "ledger alert messaging deadletter"),
          Map.entry("delivery", CORE),
          Map.entry("status", CORE),
          Map.entry("history", CORE),
          Map.entry("tracing", CORE),
          Map.entry("call", CORE),
          Map.entry("camel", CORE + "call partner"),
          Map.entry("routes", CORE + "call partner camel"),
          Map.entry("app", ALL_BELOW_APP),
          Map.entry("console", ALL_BELOW_APP + "app"),
          Map.entry("demo", ALL_BELOW_APP + "app console"),
          Map.entry("sandbox", ALL_BELOW_APP + "app"),
          Map.entry("kit", BASE + "app sandbox"),
          Map.entry("cli", ALL_BELOW_APP + "app console demo sandbox"));

  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.triage");

  @Test
  void thePolicyNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.triage.policy")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.triage.policy", "java..", "org.jspecify..")
        .check(SOURCE);
  }

  @Test
  void importsPointOneWay() {
    Set<String> wrong = new TreeSet<>();
    imports()
        .forEach(
            (file, imported) -> {
              String own = layerOf(file);
              List<String> allowed = List.of((MAY_IMPORT.get(own) + " " + own).split(" "));
              imported.stream()
                  .filter(other -> !allowed.contains(layerOf(other)))
                  .forEach(other -> wrong.add(file + " imports " + other));
            });

    assertThat(wrong).isEmpty();
  }

  @Test
  void theCoreKnowsNeitherCamelNorJmsNorHttp() {
    noClasses()
        .that()
        .resideInAnyPackage(
            Stream.of(
                    "util",
                    "model",
                    "messaging",
                    "gate",
                    "deadletter..",
                    "delivery..",
                    "call",
                    "status")
                .map(name -> ROOT + name)
                .toArray(String[]::new))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.camel..",
            "jakarta.jms..",
            "org.springframework.jms..",
            "org.apache.hc..",
            "java.net.http..")
        .check(SOURCE);
  }

  @Test
  void activeMqStaysInItsAdapters() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.triage.messaging.activemq..", "dev.triage.messaging.artemis")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.activemq..")
        .check(SOURCE);
  }

  @Test
  void openTelemetryStaysInItsPackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.triage.tracing")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.opentelemetry..")
        .check(SOURCE);
  }

  @Test
  void onlyTheKitNeedsJUnit() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.triage.kit")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.junit..", "org.opentest4j..", "org.apache.camel.test..")
        .check(SOURCE);
  }

  @Test
  void onlyEntryPointsReadTheSystemClock() {
    String clocks =
        "java.lang.System.(currentTimeMillis|nanoTime)\\(.*|java.time.\\w+.now\\(.*"
            + "|(java.time|dev.triage.util).Clock.system.*";

    Set<String> readers =
        SOURCE.stream()
            .filter(
                type ->
                    type.getAccessesFromSelf().stream()
                        .anyMatch(access -> access.getTarget().getFullName().matches(clocks)))
            .map(ArchitectureTest::fileOf)
            .filter(file -> !Set.of("cli", "demo").contains(layerOf(file)))
            .collect(toSet());

    assertThat(readers)
        .contains("util.Clock")
        .isSubsetOf("util.Clock", "app.Triage", "messaging.activemq.embedded.EmbeddedBroker");
  }

  @Test
  void noCycleHasMoreThanFiveClasses() {
    Map<String, Set<String>> imports = imports();
    Map<String, Set<String>> reach = new HashMap<>();
    imports.keySet().forEach(file -> reach.put(file, reachedFrom(file, imports)));

    reach.forEach(
        (file, reached) ->
            assertThat(reached.stream().filter(other -> reach.get(other).contains(file)))
                .as("the cycle of " + file)
                .hasSizeLessThanOrEqualTo(5));
  }

  @Test
  void noPackageHasMoreThanTwentyFiveFiles() {
    Map<String, Long> files =
        imports().keySet().stream()
            .collect(groupingBy(file -> file.substring(0, file.lastIndexOf('.')), counting()));

    assertThat(files)
        .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(25));
  }

  /** Each source file, and the project's files that it uses. */
  private static Map<String, Set<String>> imports() {
    Map<String, Set<String>> imports = new HashMap<>();
    for (JavaClass type : SOURCE) {
      Set<String> used = imports.computeIfAbsent(fileOf(type), file -> new HashSet<>());
      type.getDirectDependenciesFromSelf().stream()
          .map(Dependency::getTargetClass)
          .map(JavaClass::getBaseComponentType)
          .filter(other -> other.getName().startsWith(ROOT))
          .forEach(other -> used.add(fileOf(other)));
    }
    return imports;
  }

  private static Set<String> reachedFrom(String file, Map<String, Set<String>> imports) {
    Set<String> reached = new HashSet<>(Set.of(file));
    for (Deque<String> next = new ArrayDeque<>(reached); !next.isEmpty(); ) {
      imports.get(next.pop()).stream().filter(reached::add).forEach(next::push);
    }
    return reached;
  }

  private static String fileOf(JavaClass type) {
    return type.getName().substring(ROOT.length()).split("\\$", 2)[0];
  }

  private static String layerOf(String file) {
    String name = file.substring(0, file.lastIndexOf('.'));
    return MAY_IMPORT.containsKey(name) ? name : layerOf(name);
  }
}

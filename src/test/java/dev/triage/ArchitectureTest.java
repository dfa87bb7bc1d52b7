package dev.triage;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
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
}

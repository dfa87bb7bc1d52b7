<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes the test kit to the projects that use it. Triage's own build fills it in and installs it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.triage</groupId>
  <artifactId>triage-test</artifactId>
  <version>${project.version}</version>
  <name>Triage test kit</name>

  <dependencies>
    <dependency>
      <groupId>dev.triage</groupId>
      <artifactId>triage</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel</groupId>
      <artifactId>camel-test-junit5</artifactId>
      <version>${camel.version}</version>
    </dependency>
  </dependencies>
</project>

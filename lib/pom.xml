<?xml version="1.0" encoding="UTF-8"?>
<!--
  Copies an artifact and its dependencies into this folder, where the launcher finds them:

    mvn -f lib/pom.xml -Dadd=camel-kafka
    mvn -f lib/pom.xml -Dadd=Saxon-HE -Dadd.group=net.sf.saxon -Dadd.version=12.10
-->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.triage</groupId>
  <artifactId>triage-lib</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <add.group>org.apache.camel</add.group>
    <add.version>4.22.3</add.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>${add.group}</groupId>
      <artifactId>${add}</artifactId>
      <version>${add.version}</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <!-- Bundled. A second copy of any other jar is unused, since the bundled one comes first. -->
          <excludeGroupIds>org.slf4j</excludeGroupIds>
          <excludeArtifactIds>camel-api,camel-base,camel-base-engine,camel-cluster,camel-core-engine,camel-core-languages,camel-core-model,camel-core-processor,camel-core-reifier,camel-file,camel-health,camel-management-api,camel-support,camel-util</excludeArtifactIds>
          <outputDirectory>${project.basedir}</outputDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

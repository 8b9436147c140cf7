<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, whose versions of Flink, Jackson and JUnit would otherwise be forced on those who import this. -->
  <groupId>dev.flinkps</groupId>
  <artifactId>flink-ps-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of the flink-ps libraries</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ps-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ps</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ps-statefun</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ml-ops</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ml-ops-scoring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ml-ops-deep</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ml-ops-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.flinkps</groupId>
        <artifactId>flink-ps-test-harness</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- So that spotless:check can be run over all modules. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
    </plugins>
  </build>
</project>

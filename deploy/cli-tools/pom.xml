<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkps</groupId>
    <artifactId>flink-ps-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>flink-ps-cli-tools</artifactId>
  <description>The commands that no job needs: simulate, replay and serve</description>

  <dependencies>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-test-harness</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-statefun</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
      <version>1.3.10</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>1.3.10</version>
    </dependency>
    <dependency>
      <groupId>org.apache.parquet</groupId>
      <artifactId>parquet-format-structures</artifactId>
      <version>${parquet.version}</version>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.flinkps</groupId>
    <artifactId>flink-ps-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>flink-ps-statefun</artifactId>
  <description>Parameter shards and predictions as remote Stateful Functions</description>

  <dependencies>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>statefun-sdk-java</artifactId>
      <version>3.3.0</version>
      <exclusions>
        <!-- They are shaded into it. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>12.0.25</version>
    </dependency>
  </dependencies>
</project>

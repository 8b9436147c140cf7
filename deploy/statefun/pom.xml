<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.flinkps</groupId>
  <artifactId>local-statefun</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>The class path of bin/local-statefun. It is no module, since that runtime needs Flink 1.16.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>statefun-flink-harness</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-statebackend-rocksdb</artifactId>
      <version>1.16.2</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>1.16.2</version>
    </dependency>
  </dependencies>
</project>

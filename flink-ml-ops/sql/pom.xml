<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkps</groupId>
    <artifactId>flink-ps-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>flink-ml-ops-sql</artifactId>
  <description>Scoring in Flink SQL, and training on a Table. Its build also makes the jar for Flink's lib</description>

  <dependencies>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ml-ops-scoring</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-runtime</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-test-harness</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-statebackend-rocksdb</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-planner-loader</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <artifactSet>
            <excludes>
              <exclude>org.slf4j</exclude>
            </excludes>
          </artifactSet>
          <filters combine.children="append">
            <filter>
              <artifact>com.fasterxml.jackson.core:*</artifact>
              <excludes>
                <exclude>META-INF/services/**</exclude>
              </excludes>
            </filter>
          </filters>
          <transformers combine.self="override">
            <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
          </transformers>
        </configuration>
        <executions>
          <execution>
            <id>with-models</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/flink-ps-sql.jar</outputFile>
            </configuration>
          </execution>
          <!-- Before 2.1, Flink fails every query if a jar lists a factory of models. -->
          <execution>
            <id>without-models</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/flink-ps-sql-1.20.jar</outputFile>
              <filters combine.children="append">
                <filter>
                  <artifact>dev.flinkps:flink-ml-ops-sql</artifact>
                  <excludes>
                    <exclude>META-INF/services/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/services/org.apache.flink.table.factories.Factory</resource>
                  <file>src/main/flink-1.20-factories</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

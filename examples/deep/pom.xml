<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkps</groupId>
    <artifactId>flink-ps-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>flink-ps-examples-deep</artifactId>
  <description>A net, a data set and an optimizer to learn from. Its build also makes the job jar that has the deep command</description>

  <properties>
    <toolsJar>flink-ps-tools.jar ../../target/flink-ps-tools.jar</toolsJar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-examples</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flinkps</groupId>
      <artifactId>flink-ps-cli-deep</artifactId>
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
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-statebackend-rocksdb</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-files</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The job jar with one more command. DJL stays out: its native library loads in one class loader only. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/flink-ps-deep-job.jar</outputFile>
              <artifactSet>
                <excludes>
                  <exclude>dev.flinkps:flink-ps-cli-tools</exclude>
                  <exclude>dev.flinkps:flink-ps-bench</exclude>
                  <exclude>dev.flinkps:flink-ps-test-harness</exclude>
                  <exclude>dev.flinkps:flink-ps-statefun</exclude>
                  <exclude>org.apache.flink:statefun-sdk-java</exclude>
                  <exclude>ai.djl*</exclude>
                  <exclude>com.google.*</exclude>
                  <exclude>net.java.dev.jna</exclude>
                  <exclude>org.slf4j</exclude>
                  <exclude>org.apache.commons</exclude>
                  <exclude>commons-*</exclude>
                </excludes>
              </artifactSet>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <includeGroupIds>ai.djl,com.google.code.gson,net.java.dev.jna</includeGroupIds>
              <outputFile>${project.build.directory}/classpath</outputFile>
              <skip>${skipPackaging}</skip>
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

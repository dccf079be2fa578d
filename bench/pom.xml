<?xml version="1.0" encoding="UTF-8"?>
<!-- Versions and toolchain requirements shared by the test cluster and the Java peer. Maven only
     downloads jars; it builds nothing. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>millrace</groupId>
  <artifactId>bench</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <hadoop.version>3.5.0</hadoop.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireMavenVersion>
                  <version>[3.10,)</version>
                  <message>Maven 3.10 or later is required, but mvn is ${maven.version}</message>
                </requireMavenVersion>
                <requireJavaVersion>
                  <version>[25,)</version>
                  <message>Java 25 or later is required, but ${java.home} is ${java.version}; set JAVA_HOME</message>
                </requireJavaVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

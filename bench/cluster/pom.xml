<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of the test cluster. install.py reads this project's class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>millrace</groupId>
    <artifactId>bench</artifactId>
    <version>0</version>
  </parent>
  <artifactId>test-cluster</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <!-- Unshaded: the shaded client jars lack the MapReduce application master. -->
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <!-- MiniDFSCluster loads these two without declaring them. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>6.1.3</version>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <version>5.24.0</version>
    </dependency>
  </dependencies>
</project>

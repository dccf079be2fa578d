<?xml version="1.0" encoding="UTF-8"?>
<!-- Settings that differ from Hadoop's defaults. cluster.py adds the paths. -->
<configuration>
  <property name="mapreduce.framework.name" value="yarn"/>
  <property name="yarn.resourcemanager.hostname" value="localhost"/>
  <property name="mapreduce.jobhistory.address" value="localhost:10020"/>
  <property name="mapreduce.jobhistory.webapp.address" value="localhost:19888"/>
  <property name="dfs.replication" value="2"/>
  <property name="dfs.namenode.fs-limits.min-block-size" value="512"/>

  <!-- Capacity for two tasks, their application master, and that of the previous job. -->
  <property name="yarn.minicluster.yarn.nodemanager.resource.memory-mb" value="3584"/>
  <property name="yarn.scheduler.minimum-allocation-mb" value="256"/>
  <property name="yarn.app.mapreduce.am.resource.mb" value="768"/>
  <property name="yarn.app.mapreduce.am.command-opts" value="-Xmx384m"/>
  <property name="mapreduce.job.reduce.slowstart.completedmaps" value="1"/>

  <!-- Enforce physical memory limits only: a JVM alone exceeds the virtual memory limit. -->
  <property name="yarn.minicluster.control-resource-monitoring" value="true"/>
  <property name="yarn.nodemanager.vmem-check-enabled" value="false"/>
  <property name="yarn.nodemanager.disk-health-checker.enable" value="false"/>

  <!-- Short heartbeat and poll intervals, since every daemon is local. -->
  <property name="yarn.resourcemanager.nodemanagers.heartbeat-interval-ms" value="200"/>
  <property name="yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms" value="200"/>
  <property name="mapreduce.client.completion.pollinterval" value="250"/>
  <property name="mapreduce.client.progressmonitor.pollinterval" value="250"/>
</configuration>

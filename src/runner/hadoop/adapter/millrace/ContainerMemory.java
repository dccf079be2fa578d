package millrace;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;

/** Divides a container's memory between the JVM and the task process. Sizes are in MiB. */
final class ContainerMemory {
  private static final int HEAP = 192;
  private static final int OVERHEAD = 288; // Non-heap JVM memory and the task process's code.
  private static final int SORT_BUFFER = 32;
  private static final TaskType[] TYPES = {TaskType.MAP, TaskType.REDUCE};

  private ContainerMemory() {}

  /** Sizes containers to leave `taskProcessMib` for the task process. 0 keeps their sizes. */
  static void sizeContainers(JobConf conf, int taskProcessMib) {
    if (taskProcessMib == 0) return;
    for (TaskType type : TYPES) {
      conf.setInt(getKey(type, "memory.mb"), taskProcessMib + HEAP + OVERHEAD);
    }
  }

  /** By default Hadoop gives the heap most of the container, or derives one from the other. */
  static void shrinkHeaps(JobConf conf) {
    for (TaskType type : TYPES) {
      conf.setInt(getKey(type, "memory.mb"), conf.getMemoryRequired(type));
      String options =
          conf.get(getKey(type, "java.opts"), conf.get("mapred.child.java.opts", ""));
      String sized = options.replaceAll("-Xm[nsx]\\S+", "") + " -Xmx" + HEAP + "m";
      conf.set(getKey(type, "java.opts"), sized);
    }
    conf.setInt("mapreduce.task.io.sort.mb", SORT_BUFFER);
    conf.setFloat("mapreduce.reduce.shuffle.input.buffer.percent", 0.4f);
  }

  static int getTaskProcessMib(Configuration conf, TaskType type) {
    return Math.max(0, conf.getInt(getKey(type, "memory.mb"), 0) - HEAP - OVERHEAD);
  }

  private static String getKey(TaskType type, String name) {
    return (type == TaskType.MAP ? "mapreduce.map." : "mapreduce.reduce.") + name;
  }
}

package millrace;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;

/**
 * The classes that Hadoop runs. Each shuffled value is a block of key-value pairs that are already
 * partitioned, combined and sorted. Its key is a label that preserves the order of the blocks.
 */
public final class Tasks {
  private Tasks() {}

  public static final class ProcessMapper
      extends Mapper<NullWritable, NullWritable, BytesWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      PlannedInputFormat.Split split = (PlannedInputFormat.Split) context.getInputSplit();
      RpcServer server = new RpcServer();
      server.register("split", (request, reply) -> add(split.payload, reply));
      server.register(
          "progress",
          (request, reply) -> {
            split.progress = request.nextLong() / 1000f;
            context.nextKeyValue(); // Hadoop samples a mapper's progress during this call.
          });
      new TaskProcess(context, server).run("map");
    }
  }

  public static final class ProcessReducer
      extends Reducer<BytesWritable, BytesWritable, BytesWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      RpcServer server = new RpcServer();
      server.register("progress", (request, reply) -> context.progress());
      server.register(
          "next",
          (request, reply) -> {
            if (!context.nextKeyValue()) return;
            add(context.getCurrentKey(), reply);
            add(context.getCurrentValue(), reply);
          });
      new TaskProcess(context, server).run("reduce");
    }
  }

  /** A block's label starts with its partition index. */
  public static final class LabelPartitioner extends Partitioner<BytesWritable, BytesWritable> {
    @Override
    public int getPartition(BytesWritable label, BytesWritable block, int partitionCount) {
      return WritableComparator.readInt(label.getBytes(), 0);
    }
  }

  private static void add(BytesWritable bytes, Frame frame) {
    frame.add(bytes.getBytes(), bytes.getLength());
  }
}

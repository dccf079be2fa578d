package millrace;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Supplies the splits that the C++ side planned. The task process reads their records itself. */
public final class PlannedInputFormat extends InputFormat<NullWritable, NullWritable> {
  /** Names the file on the submitting machine that holds the splits as one frame. */
  static final String SPLIT_FILE_KEY = "millrace.splits";

  /** The input of one map task. `payload` is opaque to Java. */
  public static final class Split extends InputSplit implements Writable {
    BytesWritable payload = new BytesWritable();
    volatile float progress;
    private long length;
    private String[] hosts = {};

    @Override
    public long getLength() {
      return length;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      payload.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      payload.readFields(in);
    }
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    List<InputSplit> splits = new ArrayList<>();
    String file = job.getConfiguration().get(SPLIT_FILE_KEY);
    try (DataInputStream in = new DataInputStream(Files.newInputStream(Paths.get(file)))) {
      for (Frame planned = Frame.read(in); planned.hasNext(); ) {
        Split split = new Split();
        split.payload = new BytesWritable(planned.nextBytes());
        split.length = planned.nextLong();
        split.hosts = planned.nextStrings();
        splits.add(split);
      }
    }
    return splits;
  }

  @Override
  public RecordReader<NullWritable, NullWritable> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new RecordReader<NullWritable, NullWritable>() {
      @Override
      public void initialize(InputSplit inputSplit, TaskAttemptContext context) {}

      @Override
      public boolean nextKeyValue() {
        return false;
      }

      @Override
      public NullWritable getCurrentKey() {
        return NullWritable.get();
      }

      @Override
      public NullWritable getCurrentValue() {
        return NullWritable.get();
      }

      @Override
      public float getProgress() {
        return ((Split) split).progress;
      }

      @Override
      public void close() {}
    };
  }
}

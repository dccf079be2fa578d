package millrace;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.util.StringUtils;

/**
 * One Hadoop job. Stage 0 maps the input. In a job with several shuffles, each reducer also runs
 * the next mapper, so a later stage only shuffles the blocks that the previous stage wrote.
 */
final class HadoopStage {
  /** The wording of the diagnostic depends on the Hadoop version. */
  private static final Pattern TIMED_OUT = Pattern.compile("Timed out after|taskTimedOut: true");

  private final Job job;
  private final Path failureDirectory;
  private final Path[] inputPaths;
  private volatile boolean isRunning;
  private int eventCount;
  private String lastDiagnostic = "";

  HadoopStage(Configuration base, Path scratchDirectory, Frame request) throws IOException {
    job = Job.getInstance(base, request.nextString());
    long index = request.nextLong();
    String input = request.nextString();
    FileOutputFormat.setOutputPath(job, new Path(request.nextString()));
    job.setNumReduceTasks((int) request.nextLong());
    inputPaths = StringUtils.stringToPath(request.nextStrings());
    failureDirectory = new Path(scratchDirectory, "failures");

    Configuration conf = job.getConfiguration();
    conf.setLong(TaskProcess.STAGE_INDEX_KEY, index);
    conf.set(TaskProcess.FAILURE_DIRECTORY_KEY, failureDirectory.toString());
    URI bundle = new Path(scratchDirectory, TaskProcess.BUNDLE).toUri();
    job.addCacheFile(URI.create(bundle + "#" + TaskProcess.BUNDLE + index));
    job.setJarByClass(HadoopStage.class);
    if (index == 0) {
      conf.set(PlannedInputFormat.SPLIT_FILE_KEY, input);
      job.setInputFormatClass(PlannedInputFormat.class);
      job.setMapperClass(Tasks.ProcessMapper.class);
    } else {
      FileInputFormat.setInputPaths(job, new Path(input));
      FileInputFormat.setMinInputSplitSize(job, 1L << 30);
      job.setInputFormatClass(SequenceFileInputFormat.class);
    }
    // A site may tolerate failed tasks, which would report a partial result as complete.
    conf.setInt("mapreduce.map.failures.maxpercent", 0);
    conf.setInt("mapreduce.reduce.failures.maxpercent", 0);
    job.setPartitionerClass(Tasks.LabelPartitioner.class);
    job.setReducerClass(Tasks.ProcessReducer.class);
    job.setOutputKeyClass(BytesWritable.class);
    job.setOutputValueClass(BytesWritable.class);
    LazyOutputFormat.setOutputFormatClass(job, SequenceFileOutputFormat.class);
    // The task process names and compresses part files itself.
    FileOutputFormat.setCompressOutput(job, false);
    conf.set("mapreduce.output.basename", "blocks");
  }

  void submit(Frame reply) throws Exception {
    TokenCache.obtainTokensForNamenodes(job.getCredentials(), inputPaths, job.getConfiguration());
    job.submit();
    isRunning = true;
    reply.add(job.getJobID()).add(job.getTrackingURL());
  }

  /** Replies with the state, map and reduce progress in thousandths, and newly failed attempts. */
  void poll(Frame reply) throws IOException, InterruptedException {
    JobStatus status = job.getStatus();
    isRunning = !status.isJobComplete();
    reply.add(status.getState());
    reply.add((int) (status.getMapProgress() * 1000));
    reply.add((int) (status.getReduceProgress() * 1000));
    for (TaskCompletionEvent event : job.getTaskCompletionEvents(eventCount, 10_000)) {
      eventCount++;
      if (event.getStatus() != TaskCompletionEvent.Status.FAILED
          && event.getStatus() != TaskCompletionEvent.Status.TIPFAILED) {
        continue;
      }
      String[] diagnostics = job.getTaskDiagnostics(event.getTaskAttemptId());
      lastDiagnostic = RpcServer.stripStackTrace(String.join("\n", diagnostics));
      lastDiagnostic = lastDiagnostic.replace("Error: java.io.IOException: ", "");
      if (TIMED_OUT.matcher(lastDiagnostic).find()) {
        lastDiagnostic += " (if it is slow rather than stuck, raise mapreduce.task.timeout)";
      }
      reply.add(event.getTaskAttemptId()).add(lastDiagnostic);
    }
  }

  /**
   * Every task process sends a counter. Their absence is an error, because without a job history
   * server Hadoop reports any finished application as SUCCEEDED, with empty counters.
   */
  void getCounters(Frame reply) throws IOException {
    Counters counters = job.getCounters();
    if (counters == null
        || (hasTasks() && counters.getGroup(TaskProcess.COUNTER_GROUP).size() == 0)) {
      throw new IOException(
          "Hadoop has none for " + job.getJobID() + ", so the job may have failed; check that "
              + "mapreduce.jobhistory.address names a running job history server");
    }
    for (Counter counter : counters.getGroup(TaskProcess.COUNTER_GROUP)) {
      reply.add(counter.getName()).add(Long.toUnsignedString(counter.getValue()));
    }
  }

  /** A map-only job without input has no tasks. Submission sets mapreduce.job.maps. */
  private boolean hasTasks() {
    return job.getNumReduceTasks() > 0
        || job.getConfiguration().getInt("mapreduce.job.maps", 1) > 0;
  }

  /** Replies with the error message and kind that a task recorded, or else Hadoop's diagnostic. */
  void getFailure(Frame reply) throws IOException, InterruptedException {
    String info = job.getStatus().getFailureInfo();
    boolean hasFailureInfo = info != null && !info.equals("NA");
    FileSystem fileSystem =
        FileSystemService.getFileSystem(failureDirectory, job.getConfiguration());
    for (FileStatus file : fileSystem.globStatus(new Path(failureDirectory, "*"))) {
      // Other tasks may have failed once and then succeeded.
      if (hasFailureInfo && !info.contains(file.getPath().getName())) continue;
      try (DataInputStream in = fileSystem.open(file.getPath())) {
        Frame recorded = Frame.read(in);
        if (recorded == null) continue;
        reply.addRemaining(recorded);
        return;
      }
    }
    String summary = hasFailureInfo ? RpcServer.stripStackTrace(info) : "";
    reply.add((summary + " " + lastDiagnostic).trim());
  }

  /** Waits up to 10 s for the job to end, so that no task writes to a deleted directory. */
  void kill() throws IOException, InterruptedException {
    if (!isRunning) return;
    job.killJob();
    for (int i = 0; i < 100 && !job.isComplete(); i++) {
      Thread.sleep(100);
    }
  }
}

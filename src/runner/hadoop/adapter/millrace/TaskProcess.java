package millrace;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Runs the job's executable as one task attempt and serves its requests until it exits. */
final class TaskProcess {
  /** The directory in the distributed cache. A task's link to it ends with the stage index. */
  static final String BUNDLE = "millrace-bundle";

  static final String COUNTER_GROUP = "millrace";
  static final String STAGE_INDEX_KEY = "millrace.stage.index";

  /** Failed tasks record their errors here, because the local runner reports no diagnostics. */
  static final String FAILURE_DIRECTORY_KEY = "millrace.failures";

  private final TaskInputOutputContext<?, ?, BytesWritable, BytesWritable> context;
  private final Configuration conf;
  private final RpcServer server;
  private final List<OutputStream> partFiles = new ArrayList<>();
  private boolean isDone;
  private Frame failure;

  TaskProcess(
      TaskInputOutputContext<?, ?, BytesWritable, BytesWritable> context, RpcServer server) {
    this.context = context;
    this.conf = context.getConfiguration();
    this.server = server;
    new FileSystemService(conf).registerHandlers(server);
    server.register("emit", this::emit);
    server.register("create", this::create);
    server.register("write", this::write);
    server.register(
        "finish", (request, reply) -> partFiles.set((int) request.nextLong(), null).close());
    server.register("done", this::complete);
    server.register("fail", (request, reply) -> failure = new Frame().addRemaining(request));
  }

  /** Throws unless the process sends `done` and exits with status 0. */
  void run(String role) throws IOException, InterruptedException {
    server.register("task", (request, reply) -> describeTask(role, reply));
    Process process =
        new ProcessBuilder("/bin/sh", BUNDLE + conf.get(STAGE_INDEX_KEY) + "/start")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      server.serve(process.getInputStream(), process.getOutputStream());
    } catch (IOException disconnected) {
      disconnected.printStackTrace(); // The exit status is reported below.
      IOUtils.closeStream(process.getOutputStream());
    } catch (RuntimeException | Error unexpected) {
      process.destroyForcibly();
      throw unexpected;
    }
    int status = process.waitFor();
    if (isDone && status == 0) return;
    partFiles.forEach(IOUtils::closeStream);
    if (failure == null) failure = new Frame().add(describeExit(role, status));
    // After SIGTERM, which Hadoop sends on a timeout, Hadoop's diagnostic is more informative.
    if (status != 128 + 15) recordFailure();
    throw new IOException(failure.nextString());
  }

  private void describeTask(String role, Frame reply) {
    reply.add(role).add(conf.get(STAGE_INDEX_KEY));
    reply.add(context.getTaskAttemptID().getTaskID().getId());
    reply.add(ContainerMemory.getTaskProcessMib(conf, context.getTaskAttemptID().getTaskType()));
    reply.add(System.getProperty("java.io.tmpdir"));
  }

  private void emit(Frame request, Frame reply) throws IOException, InterruptedException {
    BytesWritable label = new BytesWritable(request.nextBytes());
    context.write(label, new BytesWritable(request.nextBytes()));
  }

  /** Creates a file in the attempt's work directory, which Hadoop commits for one attempt only. */
  private void create(Frame request, Frame reply) throws IOException, InterruptedException {
    Path path = new Path(FileOutputFormat.getWorkOutputPath(context), request.nextString());
    reply.add(partFiles.size());
    partFiles.add(FileSystemService.getFileSystem(path, conf).create(path, false));
  }

  private void write(Frame request, Frame reply) throws IOException {
    partFiles.get((int) request.nextLong()).write(request.nextBytes());
  }

  private void complete(Frame request, Frame reply) throws IOException {
    while (request.hasNext()) {
      String name = request.nextString();
      Counter counter = context.getCounter(COUNTER_GROUP, name);
      if (!counter.getName().equals(name)) {
        throw new IOException("the counter name '" + name + "' exceeds Hadoop's limit; shorten it");
      }
      counter.increment(Long.parseUnsignedLong(request.nextString()));
    }
    isDone = true;
  }

  private String describeExit(String role, int status) {
    String cause =
        status > 128 ? "was killed by signal " + (status - 128) : "exited with status " + status;
    return "the program " + cause + " in " + role + " task " + context.getTaskAttemptID()
        + "; see stderr in that task's logs";
  }

  private void recordFailure() {
    String taskId = context.getTaskAttemptID().getTaskID().toString();
    Path path = new Path(conf.get(FAILURE_DIRECTORY_KEY), taskId);
    try (DataOutputStream out = FileSystemService.getFileSystem(path, conf).create(path, true)) {
      failure.write(out);
    } catch (IOException unwritable) {
      unwritable.printStackTrace(); // The diagnostics still carry the message.
    }
  }
}

package millrace;

import static org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.util.VersionInfo;

/**
 * The submitting JVM. Standard input is a socket that carries requests and replies. At its end, or
 * on SIGTERM, the client kills a running job and deletes every file except a finished output.
 */
public final class Client {
  /** ../../client.cpp reads this file from the working directory after the JVM has exited. */
  private static final String WARNING_FILE = "warning";

  private final JobConf conf = new JobConf();
  private final RpcServer server = new RpcServer();
  private final FileSystemService fileSystemService = new FileSystemService(conf);
  private final String id = "millrace-" + UUID.randomUUID();
  private final Lock cleanUpLock = new ReentrantLock(true);
  private boolean keepsSuccessMarker;
  private volatile Path scratchDirectory;
  private volatile StagedOutput output;
  private volatile HadoopStage stage;
  private volatile boolean isDisconnected;

  private Client() {
    fileSystemService.registerHandlers(server);
    server.register("configure", this::configure);
    server.register("upload", withCleanUpLock(this::uploadBundle));
    server.register("stage", withCleanUpLock(this::stageOutput));
    server.register("submit", withCleanUpLock(this::submit));
    server.register("poll", (request, reply) -> stage.poll(reply));
    server.register("counters", (request, reply) -> stage.getCounters(reply));
    server.register("failure", (request, reply) -> stage.getFailure(reply));
    server.register("remove", (request, reply) -> remove(new Path(request.nextString())));
    server.register(
        "publish", withCleanUpLock((request, reply) -> output.publish(keepsSuccessMarker)));
    server.setErrorSuffix(() -> output == null ? "" : output.reportLocation());
  }

  public static void main(String[] arguments) throws IOException {
    checkJavaVersion();
    // The working directory is private to this job, and the C++ side removes it.
    System.setProperty("java.io.tmpdir", System.getProperty("user.dir"));
    Client client = new Client();
    int beforeFileSystemsClose = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1;
    ShutdownHookManager.get().addShutdownHook(client::cleanUp, beforeFileSystemsClose);
    try {
      client.server.serve(System.in, new FileOutputStream(FileDescriptor.in));
    } catch (IOException | RuntimeException | Error failure) {
      failure.printStackTrace();
    }
    client.isDisconnected = true;
    System.exit(0);
  }

  /** Exits if Hadoop depends on Subject.getSubject, which Java 23 and later do not support. */
  private static void checkJavaVersion() {
    try {
      UserGroupInformation.getCurrentUser();
    } catch (UnsupportedOperationException unsupported) {
      System.err.printf(
          "Hadoop %s cannot run on Java %s (%s); set JAVA_HOME to a JDK that it supports, in "
              + "hadoop-env.sh if that sets it%n",
          VersionInfo.getVersion(),
          System.getProperty("java.specification.version"),
          unsupported.getMessage());
      System.exit(1);
    } catch (IOException loginFailure) {
      // The first request that requires a login reports this.
    }
  }

  /** Excludes `handler` from running during or after cleanUp, which would miss what it creates. */
  private RpcServer.Handler withCleanUpLock(RpcServer.Handler handler) {
    return (request, reply) -> {
      cleanUpLock.lock();
      try {
        handler.handle(request, reply);
      } finally {
        cleanUpLock.unlock();
      }
    };
  }

  private void configure(Frame request, Frame reply) throws IOException {
    // With version 2, an attempt that fails during its commit leaves some files in the output.
    conf.setInt("mapreduce.fileoutputcommitter.algorithm.version", 1);
    String directory = request.nextString();
    ContainerMemory.sizeContainers(conf, (int) request.nextLong());
    while (request.hasNext()) conf.set(request.nextString(), request.nextString(), "millrace -D");
    FileSystemService.getFileSystem(new Path("file:///"), conf)
        .setWorkingDirectory(new Path(directory));
    keepsSuccessMarker = conf.getBoolean(SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true);
    conf.setBoolean(SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true);
    ContainerMemory.shrinkHeaps(conf);
    reply.add(ContainerMemory.getTaskProcessMib(conf, TaskType.MAP));
    reply.add(ContainerMemory.getTaskProcessMib(conf, TaskType.REDUCE));
    reply.add(conf.get("mapreduce.framework.name", "local"));
  }

  /** Copies a local directory into a new scratch directory, and replies with the latter. */
  private void uploadBundle(Frame request, Frame reply) throws IOException, InterruptedException {
    Path parent = JobSubmissionFiles.getStagingDir(new Cluster(conf), conf);
    scratchDirectory = fileSystemService.resolve(parent + "/" + id);
    FileSystem fileSystem = FileSystemService.getFileSystem(scratchDirectory, conf);
    short replication = (short) conf.getInt("mapreduce.client.submit.file.replication", 10);
    for (File file : new File(request.nextString()).listFiles()) {
      Path copy = new Path(scratchDirectory, TaskProcess.BUNDLE + "/" + file.getName());
      try (InputStream in = new FileInputStream(file);
          OutputStream out = fileSystem.create(copy, false, 1 << 16, replication, 128 << 20)) {
        IOUtils.copyBytes(in, out, 1 << 16);
      }
    }
    reply.add(scratchDirectory);
  }

  private void stageOutput(Frame request, Frame reply) throws IOException {
    output = new StagedOutput(conf, fileSystemService.resolve(request.nextString()), id);
    reply.add(output.path);
  }

  private void submit(Frame request, Frame reply) throws Exception {
    stage = new HadoopStage(conf, scratchDirectory, request);
    stage.submit(reply);
  }

  private void remove(Path path) throws IOException {
    FileSystemService.getFileSystem(path, conf).delete(path, true);
  }

  private void cleanUp() {
    try {
      cleanUpLock.tryLock(10, TimeUnit.SECONDS); // Never released.
      if (stage != null) stage.kill();
    } catch (IOException | InterruptedException failure) {
      failure.printStackTrace();
    }
    try {
      String location = output == null ? null : output.cleanUp(!isDisconnected);
      if (location != null) {
        Files.write(Paths.get(WARNING_FILE), location.getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException failure) {
      failure.printStackTrace();
    }
    try {
      if (scratchDirectory != null) remove(scratchDirectory);
    } catch (IOException failure) {
      failure.printStackTrace();
    }
  }
}

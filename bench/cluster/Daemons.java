import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Runs a NameNode, two DataNodes, a ResourceManager, a NodeManager and a history server until
 * standard input ends. Tasks run in containers of their own, as on any cluster.
 *
 * <p>Each input line is a tab-separated command, and its reply is an exit status. The commands are
 * `stop-datanode` and those of `hadoop fs`, which avoids starting a JVM for each.
 */
public final class Daemons {
  /** Settings that the daemons choose at start-up and that clients require. */
  private static final String[] ADDRESSES = {
    "fs.defaultFS",
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.webapp.address",
    "yarn.app.mapreduce.am.staging-dir",
    "mapreduce.jobhistory.address",
    "mapreduce.jobhistory.webapp.address",
  };

  /** The argument is the cluster's directory, whose conf/core-site.xml gets the addresses. */
  public static void main(String[] arguments) throws Exception {
    PrintStream replies = System.out;
    System.setOut(System.err);
    Path directory = Path.of(arguments[0]);
    Path siteFile = directory.resolve("conf/core-site.xml");
    Configuration site = new Configuration(false);
    site.addResource(siteFile.toUri().toURL());
    Configuration conf = new Configuration();
    conf.addResource(site);

    try (MiniDFSCluster hdfs =
            new MiniDFSCluster.Builder(conf, directory.resolve("hdfs").toFile())
                .numDataNodes(2)
                .build();
        MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 1)) {
      hdfs.waitActive();
      hdfs.getFileSystem().mkdirs(hdfs.getFileSystem().getHomeDirectory());
      yarn.init(conf);
      yarn.start();
      for (String key : ADDRESSES) site.set(key, yarn.getConfig().get(key));
      try (OutputStream out = Files.newOutputStream(siteFile)) {
        site.writeXml(out);
      }
      replies.println(0);
      serveCommands(hdfs, new FsShell(conf), replies);
    }
    System.exit(0);
  }

  private static void serveCommands(MiniDFSCluster hdfs, FsShell shell, PrintStream replies)
      throws Exception {
    var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = commands.readLine()) != null; ) {
      if (line.equals("stop-datanode")) {
        replies.println(hdfs.stopDataNode(0) == null ? 1 : 0);
      } else {
        replies.println(shell.run(line.split("\t")));
      }
    }
  }
}

package millrace;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;

/** Serves requests to list and read any file system that Hadoop supports. */
final class FileSystemService {
  private final Configuration conf;
  private final Map<Long, FSDataInputStream> streams = new HashMap<>();
  private long lastHandle;
  private byte[] buffer = new byte[0];

  FileSystemService(Configuration conf) {
    this.conf = conf;
  }

  void registerHandlers(RpcServer server) {
    server.register("resolve", (request, reply) -> reply.add(resolve(request.nextString())));
    server.register("status", this::getStatus);
    server.register(
        "readable", (request, reply) -> reply.add(isReadable(request.nextString()) ? 1 : 0));
    server.register("list", this::listDirectory);
    server.register("glob", this::glob);
    server.register("locate", this::locateBlocks);
    server.register("open", this::open);
    server.register("read", this::read);
    server.register("close", (request, reply) -> streams.remove(request.nextLong()).close());
  }

  /** Returns the file system of `path`. Local .crc files are neither checked nor written. */
  static FileSystem getFileSystem(Path path, Configuration conf) throws IOException {
    FileSystem fileSystem = path.getFileSystem(conf);
    if (fileSystem instanceof LocalFileSystem) return ((LocalFileSystem) fileSystem).getRaw();
    return fileSystem;
  }

  private FileSystem getStrictFileSystem(Path path) throws IOException {
    return StrictLocalFileSystem.wrap(getFileSystem(path, conf));
  }

  Path resolve(String name) throws IOException {
    Path path = new Path(name);
    return getFileSystem(path, conf).makeQualified(path);
  }

  private void getStatus(Frame request, Frame reply) throws IOException {
    Path path = new Path(request.nextString());
    try {
      addStatus(getStrictFileSystem(path).getFileStatus(path), reply);
    } catch (FileNotFoundException missing) {
      // An empty reply means that the path does not exist.
    }
  }

  private boolean isReadable(String name) throws IOException {
    Path path = new Path(name);
    FileSystem fileSystem = getFileSystem(path, conf);
    // For local files, `access` checks only the mode bits, which is wrong for root and ACLs.
    if (fileSystem instanceof RawLocalFileSystem) {
      return ((RawLocalFileSystem) fileSystem).pathToFile(path).canRead();
    }
    try {
      boolean isDirectory = fileSystem.getFileStatus(path).isDirectory();
      fileSystem.access(path, isDirectory ? FsAction.READ_EXECUTE : FsAction.READ);
      return true;
    } catch (AccessControlException denied) {
      return false;
    }
  }

  private void listDirectory(Frame request, Frame reply) throws IOException {
    Path path = new Path(request.nextString());
    for (FileStatus entry : getStrictFileSystem(path).listStatus(path)) {
      addStatus(entry, reply);
    }
  }

  private void glob(Frame request, Frame reply) throws IOException {
    Path pattern = new Path(request.nextString());
    FileStatus[] matches = getStrictFileSystem(pattern).globStatus(pattern);
    if (matches == null) return;
    for (FileStatus match : matches) reply.add(match.getPath());
  }

  private static void addStatus(FileStatus status, Frame reply) {
    reply.add(status.getPath()).add(status.isDirectory() ? 1 : 0).add(status.getLen());
    reply.add(getVersion(status) & Long.MAX_VALUE);
  }

  /** Returns a number that changes when a file is replaced: HDFS's file id, or else its time. */
  private static long getVersion(FileStatus status) {
    try {
      return (Long) status.getClass().getMethod("getFileId").invoke(status);
    } catch (ReflectiveOperationException notHdfs) {
      return status.getModificationTime();
    }
  }

  /** Replies with the end offset and the hosts of each block of a file. */
  private void locateBlocks(Frame request, Frame reply) throws IOException {
    Path path = new Path(request.nextString());
    long size = request.nextLong();
    for (BlockLocation block : getFileSystem(path, conf).getFileBlockLocations(path, 0, size)) {
      reply.add(block.getOffset() + block.getLength()).add(block.getHosts().length);
      for (String host : block.getHosts()) reply.add(host);
    }
  }

  private void open(Frame request, Frame reply) throws IOException {
    Path path = new Path(request.nextString());
    streams.put(++lastHandle, getFileSystem(path, conf).open(path));
    reply.add(lastHandle);
  }

  /** Uses seek and read: a positioned read would send a new DataNode request for every buffer. */
  private void read(Frame request, Frame reply) throws IOException {
    FSDataInputStream stream = streams.get(request.nextLong());
    long offset = request.nextLong();
    int requestedSize = (int) request.nextLong();
    if (buffer.length < requestedSize) buffer = new byte[requestedSize];
    if (stream.getPos() != offset) stream.seek(offset);
    int size = 0;
    while (size < requestedSize) {
      int byteCount = stream.read(buffer, size, requestedSize - size);
      if (byteCount < 0) break;
      size += byteCount;
    }
    reply.add(buffer, size);
  }
}

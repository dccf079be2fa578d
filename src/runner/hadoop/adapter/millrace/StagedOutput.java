package millrace;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/**
 * The last stage's output, in a hidden directory beside its destination until it is published.
 * Hadoop always writes _SUCCESS there, so a finished output is recognized even if polling fails.
 */
final class StagedOutput {
  private static final String MARKER = FileOutputCommitter.SUCCEEDED_FILE_NAME;

  /** The schemes whose directory rename is atomic. On any other it may copy one file at a time. */
  private static final String ATOMIC_RENAME_SCHEMES = "file|hdfs|s?webhdfs";

  private final Configuration conf;
  private final FileSystem fileSystem;
  private final Path destination;
  private final Path stagingDirectory;
  final Path path;

  /** Says where the finished output is. Null while it is not known to be finished. */
  private volatile String location;

  /** Set once publishing has started or an error has named `location`. */
  private volatile boolean mustKeep;

  private volatile boolean isReported;
  private volatile boolean isPublished;

  StagedOutput(Configuration conf, Path destination, String id) throws IOException {
    this.conf = conf;
    this.destination = destination;
    fileSystem = FileSystemService.getFileSystem(destination, conf);
    stagingDirectory = new Path(destination.getParent(), "." + id);
    path = new Path(stagingDirectory, "output");
    if (!fileSystem.mkdirs(stagingDirectory)) {
      throw new IOException("cannot create a directory in " + destination.getParent());
    }
  }

  /** Moves the output to its destination. _SUCCESS never arrives before another file. */
  void publish(boolean keepsMarker) throws IOException {
    Path marker = new Path(path, MARKER);
    if (!fileSystem.exists(marker)) throw new IOException("the job did not commit its output");
    location = "the finished output is kept in " + path;
    mustKeep = true;
    if (fileSystem.exists(destination)) throw new IOException("it already exists");

    boolean isAtomic = destination.toUri().getScheme().matches(ATOMIC_RENAME_SCHEMES);
    Path deferredMarker = new Path(stagingDirectory, MARKER);
    if (!keepsMarker) {
      marker.getFileSystem(conf).delete(marker, false); // Also deletes a local .crc file.
    } else if (!isAtomic) {
      rename(marker, deferredMarker);
    }
    if (!isAtomic) location += ", except for any files already moved to " + destination;
    rename(path, destination);
    if (keepsMarker && !isAtomic) {
      location = "the finished output is in " + destination + ", without " + MARKER;
      rename(deferredMarker, new Path(destination, MARKER));
    }
    isPublished = true;
  }

  /** Returns a suffix for an error message that names the output if it is finished. */
  String reportLocation() {
    if (!isAwaitingPublication()) return "";
    mustKeep = true;
    isReported = true;
    return "; " + location;
  }

  /**
   * Deletes the staging directory unless it holds a finished output. An interrupt also discards a
   * finished output, unless `mustKeep` is set. Returns its location if no error has named it, and
   * otherwise null.
   */
  String cleanUp(boolean isInterrupted) throws IOException {
    if ((mustKeep || !isInterrupted) && isAwaitingPublication()) {
      return isReported ? null : location;
    }
    fileSystem.delete(stagingDirectory, true);
    return null;
  }

  private boolean isAwaitingPublication() {
    try {
      if (location == null && fileSystem.exists(new Path(path, MARKER))) {
        location = "the finished output is kept in " + path;
      }
    } catch (IOException unreachable) {
      location = "the output is kept in " + path + ", and is complete if it has " + MARKER;
    }
    return location != null && !isPublished;
  }

  /** FileSystem.rename alone would move `source` into a directory that exists at `target`. */
  private void rename(Path source, Path target) throws IOException {
    try {
      FileContext.getFileContext(target.toUri(), conf).rename(source, target, Options.Rename.NONE);
    } catch (UnsupportedFileSystemException noFileContext) {
      if (fileSystem.exists(target) || !fileSystem.rename(source, target)) {
        throw new IOException("cannot rename " + source + " to " + target);
      }
    }
  }
}

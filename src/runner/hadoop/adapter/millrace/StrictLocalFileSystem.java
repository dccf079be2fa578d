package millrace;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Rejects a local file name that is not valid in the locale's encoding. Hadoop would silently omit
 * such a file from a listing, or create one with question marks in its name.
 */
final class StrictLocalFileSystem extends RawLocalFileSystem {
  private StrictLocalFileSystem() {}

  /** Returns a strict equivalent of a local `fileSystem`, and any other one unchanged. */
  static FileSystem wrap(FileSystem fileSystem) throws IOException {
    if (!(fileSystem instanceof RawLocalFileSystem)) return fileSystem;
    FileSystem strict = new StrictLocalFileSystem();
    strict.initialize(fileSystem.getUri(), fileSystem.getConf());
    strict.setWorkingDirectory(fileSystem.getWorkingDirectory());
    return strict;
  }

  @Override
  public File pathToFile(Path path) {
    File file = super.pathToFile(path);
    try {
      file.toPath();
    } catch (InvalidPathException unencodable) {
      throw createEncodingError(file);
    }
    return file;
  }

  /** Glob matching also calls this method. */
  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus[] listed = super.listStatus(path);
    File directory = pathToFile(path);
    if (!directory.isDirectory()) return listed;
    // Unlike a File, a java.nio.file.Path preserves the bytes of its name.
    try (DirectoryStream<java.nio.file.Path> entries =
        Files.newDirectoryStream(directory.toPath())) {
      for (java.nio.file.Path entry : entries) {
        if (!entry.toFile().exists() && Files.exists(entry)) {
          throw createEncodingError(entry.toFile());
        }
      }
    }
    return listed;
  }

  private static RuntimeException createEncodingError(File file) {
    return new IllegalArgumentException(
        "Java cannot encode the name " + file + " in this locale; set LC_ALL=C.UTF-8, "
            + "or rename the file if its name is not UTF-8");
  }
}

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * The scheme store: for test_hadoop.py. It holds local files, but renames as an object store does:
 * one file at a time, in name order. It appends each target to the file that `store.log` names.
 *
 * <p>A rename to the path `store.fail` throws, and one to a name that starts with `store.truncate`
 * empties the file.
 */
public final class ObjectStore extends FilterFileSystem {
  public ObjectStore() {
    super(
        new RawLocalFileSystem() {
          @Override
          public URI getUri() {
            return URI.create("store:///");
          }
        });
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    move(new File(source.toUri().getPath()), new File(target.toUri().getPath()));
    return true;
  }

  private void move(File source, File target) throws IOException {
    if (source.isDirectory()) {
      target.mkdirs();
      String[] names = source.list();
      Arrays.sort(names);
      for (String name : names) move(new File(source, name), new File(target, name));
      source.delete();
      return;
    }
    if (target.getPath().equals(getConf().get("store.fail"))) {
      throw new IOException("the store is unavailable");
    }
    Files.move(source.toPath(), target.toPath());
    if (target.getName().startsWith(getConf().get("store.truncate", "/"))) {
      Files.write(target.toPath(), new byte[0]);
    }
    try (Writer log = new FileWriter(getConf().get("store.log"), true)) {
      log.write(target + "\n");
    }
  }
}

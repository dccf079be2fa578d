package millrace;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** One request or reply: a list of byte strings. ../../frame.h defines the encoding. */
final class Frame {
  private static final class Field {
    final byte[] bytes;
    final int size;

    Field(byte[] bytes, int size) {
      this.bytes = bytes;
      this.size = size;
    }
  }

  private final List<Field> fields = new ArrayList<>();
  private int nextIndex;

  /** Returns null at the end of the stream. */
  static Frame read(DataInputStream in) throws IOException {
    int first = in.read();
    if (first < 0) return null;
    int count = first << 24 | in.readUnsignedByte() << 16 | in.readUnsignedShort();
    Frame frame = new Frame();
    for (int i = 0; i < count; i++) {
      byte[] bytes = new byte[in.readInt()];
      in.readFully(bytes);
      frame.add(bytes, bytes.length);
    }
    return frame;
  }

  void write(DataOutputStream out) throws IOException {
    out.writeInt(fields.size());
    for (Field field : fields) {
      out.writeInt(field.size);
      out.write(field.bytes, 0, field.size);
    }
    out.flush();
  }

  /** Adds a field that refers to `bytes` without copying them. */
  Frame add(byte[] bytes, int size) {
    fields.add(new Field(bytes, size));
    return this;
  }

  /** Adds text, or a number in decimal. */
  Frame add(Object text) {
    byte[] bytes = String.valueOf(text).getBytes(StandardCharsets.UTF_8);
    return add(bytes, bytes.length);
  }

  /** Adds the unread fields of `other`. */
  Frame addRemaining(Frame other) {
    fields.addAll(other.fields.subList(other.nextIndex, other.fields.size()));
    return this;
  }

  boolean hasNext() {
    return nextIndex < fields.size();
  }

  byte[] nextBytes() {
    return fields.get(nextIndex++).bytes;
  }

  String nextString() {
    return new String(nextBytes(), StandardCharsets.UTF_8);
  }

  long nextLong() {
    return Long.parseLong(nextString());
  }

  /** Reads a count, followed by that many strings. */
  String[] nextStrings() {
    String[] strings = new String[(int) nextLong()];
    for (int i = 0; i < strings.length; i++) strings[i] = nextString();
    return strings;
  }
}

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "io/byte_stream.h"

namespace millrace {

class Decompressor;

/// The resources available for decompressing one file.
struct DecompressorLimits {
  std::size_t memory = 0;
  unsigned threads = 1;
};

/// Writes one member incrementally.
class Compressor {
 public:
  virtual ~Compressor() = default;
  virtual void append(std::string_view chunk, bool last, std::string& out) = 0;
};

/// A compressed file format. In every format, concatenated members read as one stream.
struct Compression {
  std::string_view name;
  std::string_view suffix;
  std::string_view hadoop_codec;  ///< The class in org.apache.hadoop.io.compress, if any.

  /// Whether `first_bytes` has the format's magic number. Null if the format has none that is
  /// distinct from text.
  bool (*has_signature)(std::string_view first_bytes);

  /// Appends `bytes` as one member with a checksum. Thread-safe. An empty file is not valid in
  /// any format, so write one member even for no bytes.
  void (*compress)(std::string_view bytes, std::string& out);
  std::size_t compress_memory;

  /// Non-null if other programs read only a file's first member, so output must be a single member.
  std::unique_ptr<Compressor> (*make_single_member_compressor)() = nullptr;

  /// Returns the memory needed to decompress a file that starts with `first_bytes`. Null if the
  /// window size is fixed, so that `min_read_memory` always suffices.
  std::size_t (*read_memory)(std::string_view first_bytes);
  std::size_t min_read_memory;

  /// The multiple of that memory that each thread needs, if several threads can decompress one
  /// file.
  std::size_t read_memory_factor_per_thread = 0;

  std::unique_ptr<Decompressor> (*decompressor)(DecompressorLimits limits);

  /// Returns the format of the last suffix, case-insensitively, or null for an uncompressed file.
  /// That includes the contractions of .tar.gz and the like.
  static const Compression* find_by_path(std::string_view path);

  /// The same, but throws for an unsupported Hadoop codec, so that it is never read as text.
  static const Compression* from_path(std::string_view path);

  /// Returns the format whose magic number starts `first_bytes`, or null.
  static const Compression* from_signature(std::string_view first_bytes);

  /// Returns the format with this name, suffix or Hadoop codec class. Errors name `option`.
  static const Compression& from_name(std::string_view name, std::string_view option);
};

/// Decompresses all the members of `source`. Reads throw, naming `path`, if the data is truncated
/// or corrupt or needs more than `limits.memory`.
std::unique_ptr<ByteStream> decompress(const Compression& compression,
                                       std::unique_ptr<ByteStream> source, std::string path,
                                       DecompressorLimits limits);

}  // namespace millrace

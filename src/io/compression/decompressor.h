#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string_view>

#include "io/compression/compression.h"

namespace millrace {

/// The common streaming interface of the decompression libraries.
class Decompressor {
 public:
  /// `what()` describes the corruption.
  struct CorruptDataError : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// The file's window exceeds the memory limit.
  struct WindowTooLargeError : std::exception {};

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Removes consumed bytes from the front of `in` and filled bytes from the front of `out`; each
  /// is smaller than 4 GiB. `last` is true if no input follows. Returns whether the file may end
  /// here: a member is complete and verified, and no output is buffered.
  virtual bool step(std::string_view& in, std::span<char>& out, bool last) = 0;
};

extern const Compression gzip_compression;
extern const Compression zlib_compression;
extern const Compression bzip2_compression;
extern const Compression zstd_compression;
extern const Compression xz_compression;

}  // namespace millrace

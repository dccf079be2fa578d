#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include <millrace/buffer.h>

#include "io/file_system.h"

namespace millrace {

/// Bytes read once, front to back. Decompressors and decoders wrap one stream in another.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Returns 0 only at the true end. A stream that is truncated or corrupt throws.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;

  /// Returns less than `size` only at the end.
  std::size_t read_fully(char* buffer, std::size_t size);

  /// Appends until `bytes` holds `size`. Returns false if the stream ended first.
  bool fill(Buffer& bytes, std::size_t size);
};

/// Streams a regular file from `offset`. A read throws if the file ends before `listed_size`.
std::unique_ptr<ByteStream> stream_file(std::unique_ptr<File> file, std::string path,
                                        std::uint64_t offset, std::uint64_t listed_size);

/// Streams a pipe or terminal. A request on `stop` interrupts a blocked read.
std::unique_ptr<ByteStream> stream_pipe(std::unique_ptr<File> file, std::stop_token stop);

/// Passes on `source`, and calls `on_read` with the size of each read. It may throw.
std::unique_ptr<ByteStream> observe_reads(std::unique_ptr<ByteStream> source,
                                          std::function<void(std::size_t size)> on_read);

/// `bytes` must outlive the stream.
std::unique_ptr<ByteStream> stream_memory(std::string_view bytes);

}  // namespace millrace

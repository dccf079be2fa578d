#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "io/compression/compression.h"

namespace millrace::test {

/// Returns at most `max_read_size` bytes per read, as a pipe may.
class ShortReadStream final : public ByteStream {
 public:
  ShortReadStream(std::string_view bytes, std::size_t max_read_size)
      : source_(stream_memory(bytes)), max_read_size_(max_read_size) {}

  std::size_t read(char* buffer, std::size_t size) override {
    return source_->read(buffer, std::min(size, max_read_size_));
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::size_t max_read_size_;
};

inline std::string decompress_with_threads(unsigned threads, const Compression& format,
                                           std::string_view bytes,
                                           std::size_t max_read_size = mib) {
  const auto stream = decompress(format, std::make_unique<ShortReadStream>(bytes, max_read_size),
                                 "a.x", {64 * mib, threads});
  std::string text;
  std::array<char, 333> buffer{};
  while (const std::size_t count = stream->read(buffer.data(), buffer.size())) {
    text.append(buffer.data(), count);
  }
  return text;
}

/// A bzip2 block stores a bitmap of the byte values that it uses. Returns text whose bitmap
/// contains `marker`.
inline std::string make_text_with_marker(std::uint64_t marker) {
  std::string values;
  for (int value = 0; value < 48; ++value) {
    if ((marker >> (47 - value) & 1) != 0) values += static_cast<char>('@' + value);
  }
  return values;
}

}  // namespace millrace::test

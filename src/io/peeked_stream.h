#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "base/numbers.h"
#include "io/byte_stream.h"

namespace millrace {

/// Exposes the first bytes of a stream before they are read. It buffers all of a small file, so
/// that peeking costs no additional system call.
class PeekedStream final : public ByteStream {
 public:
  static constexpr std::size_t max_prefix_size = 16 * kib;

  explicit PeekedStream(std::unique_ptr<ByteStream> source)
      : source_(std::move(source)),
        prefix_(buffer_.data(), source_->read_fully(buffer_.data(), buffer_.size())) {}

  std::string_view prefix() const { return prefix_; }
  void skip(std::size_t size) { prefix_.remove_prefix(size); }

  std::size_t read(char* buffer, std::size_t size) override {
    if (prefix_.empty()) return source_->read(buffer, size);
    const std::size_t count = prefix_.copy(buffer, size);
    skip(count);
    return count;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::array<char, max_prefix_size> buffer_;
  std::string_view prefix_;
};

}  // namespace millrace

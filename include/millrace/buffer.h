#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include <millrace/detail/export.h>
#include <millrace/document.h>

namespace millrace {

/// A growable, always padded byte buffer whose memory returns to the system on destruction. It
/// allocates whole pages, so reuse one with `clear` instead of creating one per record.
class MILLRACE_API Buffer {
 public:
  Buffer() = default;
  ~Buffer();

  Buffer(Buffer&& other) noexcept { *this = std::move(other); }

  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    return *this;
  }

  char* data() const { return data_; }
  std::size_t size() const { return end_ - data_; }
  PaddedView view() const { return {data_, size()}; }

  /// Returns the address for up to `count` more bytes, which `set_end` then adds to the buffer.
  char* ensure_capacity(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) <= count) [[unlikely]] {
      grow(count);
    }
    return end_;
  }

  void set_end(char* end) { end_ = end; }
  void truncate(std::size_t size) { end_ = data_ + size; }
  void clear() { end_ = data_; }

  [[gnu::always_inline]] void append(char byte) {
    *ensure_capacity(1) = byte;
    ++end_;
  }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    char* const end = ensure_capacity(bytes.size());
    if (!bytes.empty()) std::memcpy(end, bytes.data(), bytes.size());
    end_ = end + bytes.size();
  }

 private:
  void grow(std::size_t count);

  char* data_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;  ///< Where the padding starts.
};

}  // namespace millrace

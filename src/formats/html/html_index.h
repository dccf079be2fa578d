#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "formats/html/simd/classify_html.h"

namespace millrace {

/// Finds structural bytes in HTML. It classifies one window at a time, on demand.
class HtmlIndex {
 public:
  explicit HtmlIndex(std::string_view source) : source_(source) {}

  /// Returns the first offset from `offset` on whose bit is set, or the size of the source.
  [[gnu::always_inline]] std::size_t find_next(HtmlBitmaps::Bitmap HtmlBitmaps::* bitmap,
                                               std::size_t offset) {
    // An unaligned load yields at least this many bits, which saves a branch at each word's end.
    constexpr std::size_t bits_per_load = 56;
    while (true) {
      if (offset - window_offset_ >= window_size_) [[unlikely]] {
        if (offset >= source_.size()) return source_.size();
        window_offset_ = offset;
        window_size_ = std::min(HtmlBitmaps::window_size, source_.size() - offset);
        simd::classify_html(source_.substr(offset, window_size_), bitmaps_);
      }
      const std::size_t bit_index = offset - window_offset_;
      std::uint64_t bits = 0;
      std::memcpy(&bits, reinterpret_cast<const char*>(&(bitmaps_.*bitmap)) + bit_index / 8, 8);
      bits >>= bit_index % 8;
      if (bits != 0) [[likely]] {
        return offset + std::countr_zero(bits);
      }
      offset = std::min(offset + bits_per_load, window_offset_ + window_size_);
    }
  }

  /// `offset` must be the last result of `find_next`, and lie within the source.
  bool is_ambiguous_tag_end(std::size_t offset) const {
    const std::size_t bit_index = offset - window_offset_;
    return (bitmaps_.ambiguous_tag_ends[bit_index / 64] >> (bit_index % 64) & 1) != 0;
  }

 private:
  std::string_view source_;
  std::size_t window_offset_ = 0;
  std::size_t window_size_ = 0;
  HtmlBitmaps bitmaps_;
};

}  // namespace millrace

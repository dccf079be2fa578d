#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string_view>

#include "base/sticky_error.h"
#include "engine/shuffle/run.h"
#include "engine/shuffle/run_store.h"

namespace millrace {

/// An offset-value code describes how a key differs from a smaller base key: the first column that
/// differs, and the value of that column. Of two keys with the same base, the one with the smaller
/// code is smaller, so a merge seldom has to compare keys.
///
///     | max_columns - column | the column's bytes | their count |
using OffsetValueCode = std::uint64_t;

inline constexpr OffsetValueCode equal_key_code = 0;
inline constexpr OffsetValueCode end_of_run_code = ~OffsetValueCode{0};
inline constexpr std::size_t max_columns = std::size_t{1} << 28;

/// Returns the code of a key that first differs at `column`. `suffix` is the key from that column
/// on.
inline OffsetValueCode make_code(std::size_t column, std::string_view suffix) {
  const std::size_t size = std::min(suffix.size(), column_size);
  const std::uint64_t bytes = __builtin_bswap32(load<std::uint32_t>(suffix.data()));
  return (max_columns - column) << 35 | (bytes & ~std::uint64_t{0} << 32 >> 8 * size) << 3 | size;
}

inline std::size_t get_code_column(OffsetValueCode code) {
  return max_columns - (code >> 35);
}

/// Detects when ascending keys reach a bound, comparing only the keys that could.
class KeyBound {
 public:
  explicit KeyBound(std::string_view bound) : bound_(bound) {}

  /// `key` shares `shared_size` leading bytes with the previous key, which was below the bound.
  bool is_reached_by(std::string_view key, std::size_t shared_size) {
    return shared_size <= common_size_ && compare(key);
  }

 private:
  bool compare(std::string_view key);

  std::string_view bound_;
  std::size_t common_size_ = SIZE_MAX;  ///< Shared by `bound_` and the last key compared.
};

/// Reads the records of one run that fall in a range. Its views are padded.
class RunReader {
 public:
  /// All arguments must outlive the reader. `memory` is `run.reader_bytes()` long.
  RunReader(RunStore& store, const Run& run, const KeyRange& range, const std::stop_token& stop,
            char* memory);

  /// Moves to the first record and returns its code relative to an empty key.
  OffsetValueCode first();

  /// Advances and returns the code relative to the previous key, or `end_of_run_code`.
  OffsetValueCode next() {
    if (next_ == block_end_ && !next_block()) [[unlikely]] {
      return end_of_run_code;
    }
    const char* in = next_;
    __builtin_prefetch(in + 384);
    __builtin_prefetch(in + 448);
    const std::size_t shared = read_varint(in);
    const std::size_t suffix_size = read_varint(in);
    const std::size_t value_size = read_varint(in);
    const std::string_view suffix(in, suffix_size);
    value_ = {in + suffix_size, value_size};
    next_ = in + suffix_size + value_size;
    if (shared == 0) return equal_key_code;
    const std::size_t shared_size = (shared - 1) * column_size;
    key_size_ = copy_short_padded(key_ + shared_size, suffix) - key_;
    if (may_exceed_range_ && end_.is_reached_by(key(), shared_size)) return end_of_run_code;
    return make_code(shared - 1, suffix);
  }

  std::string_view key() const { return {key_, key_size_}; }
  std::string_view value() const { return value_; }

 private:
  std::uint64_t find_restart_offset(std::string_view key) const;
  bool next_block();

  const char* next_ = nullptr;
  const char* block_end_ = nullptr;
  char* key_;
  std::size_t key_size_ = 0;
  std::string_view value_;
  bool may_exceed_range_ = false;
  KeyBound end_;

  RunStore* store_;
  const Run* run_;
  const KeyRange* range_;
  const std::stop_token* stop_;
  char* block_buffer_;
  std::size_t segment_ = 0;
  std::uint64_t segment_position_ = 0;
  std::uint64_t position_;      ///< The next block's offset in the run.
  std::uint64_t end_position_;  ///< Keys before this offset precede the range's end.
  StickyError failure_;
};

}  // namespace millrace

// The representation of pairs between a job's typed code and the engine, which sees only bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include <millrace/buffer.h>
#include <millrace/codec.h>

namespace millrace::detail {

/// An encoded pair:  u32 key size | u32 value size | key | value
struct Pair {
  static constexpr std::size_t header = 8;

  static Pair at(const char* bytes) {
    const auto key_size = load<std::uint32_t>(bytes);
    return {{bytes + header, key_size},
            {bytes + header + key_size, load<std::uint32_t>(bytes + 4)}};
  }

  static void write_header(char* bytes, std::size_t key_size, std::size_t value_size) {
    store(bytes, std::uint64_t{key_size | value_size << 32});
  }

  const char* end() const { return value.data() + value.size(); }

  std::string_view key;
  std::string_view value;
};

template <class Visit>
void for_each_pair(std::string_view pairs, const Visit& visit) {
  for (const char* cursor = pairs.data(); cursor != pairs.data() + pairs.size();) {
    const Pair pair = Pair::at(cursor);
    cursor = pair.end();
    visit(pair);
  }
}

/// A key of up to 15 bytes, zero-filled, with its length in the last byte. Two such keys are equal
/// exactly when these 16 bytes are.
using PackedKey = std::uint64_t __attribute__((vector_size(16)));

inline constexpr std::size_t max_packed_key_size = 15;

inline PackedKey pack_key(PaddedView key) {
  alignas(16) static constexpr auto masks = [] {
    std::array<std::array<char, 16>, max_packed_key_size + 1> table{};
    for (std::size_t size = 0; size < table.size(); ++size) {
      for (std::size_t i = 0; i < size; ++i) table[size][i] = '\xFF';
      table[size][15] = static_cast<char>(size);
    }
    return table;
  }();
  PackedKey bytes;
  PackedKey mask;
  std::memcpy(&bytes, key.data(), sizeof bytes);
  std::memcpy(&mask, masks[key.size()].data(), sizeof mask);
  return (bytes | PackedKey{0, std::uint64_t{0xFF} << 56}) & mask;
}

/// Whether a hash table can hold V as raw bytes and combine it in place.
template <class V>
inline constexpr bool is_inline_aggregatable =
    !Codec<V>::borrows && std::is_trivially_copy_constructible_v<V> &&
    std::is_trivially_destructible_v<V> && sizeof(V) <= 256 && alignof(V) <= 8;

inline constexpr std::size_t batch_keys = 1024;

/// Short keys with their raw values, each of which takes a whole number of words.
template <class V>
struct PackedBatch {
  static constexpr std::size_t value_size = (sizeof(V) + 7) / 8 * 8;

  alignas(64) std::array<PackedKey, batch_keys> keys;
  std::array<char, batch_keys * value_size> values;
};

/// At most `batch_keys` keys that are substrings of one padded text, with their raw values.
struct TokenBatch {
  std::size_t size() const { return offsets.size() / 2; }

  std::string_view get_key(std::size_t index) const {
    return {text + offsets[2 * index], offsets[2 * index + 1] - offsets[2 * index]};
  }

  const char* text;
  std::span<const std::uint32_t> offsets;  ///< The start and end of each key in turn.
  const char* values;                      ///< Each takes a whole number of aligned words.
  std::size_t value_stride;                ///< 0 if all keys have the same value.
};

/// Where a Context sends what is written, a batch at a time.
class Sink {
 public:
  enum class Form {
    text,        ///< Lines of key, separator, value.
    pairs,       ///< Encoded pairs.
    aggregated,  ///< Short keys in a PackedBatch; longer ones as pairs that hold the value's raw
                 ///< bytes.
  };

  static constexpr std::size_t batch_bytes = 32 * std::size_t{1024};

  explicit Sink(Form sink_form) : form(sink_form) {}
  virtual ~Sink() = default;

  virtual void write_batch(std::string_view bytes) = 0;

  /// Takes the filled part of a PackedBatch.
  virtual void aggregate(std::span<const PackedKey> /*keys*/, const char* /*values*/) {}
  virtual void aggregate_tokens(const TokenBatch& /*tokens*/) {}

  Form form;
  std::string_view separator;
  Buffer pending;                  ///< What `take` will get next.
  std::uint64_t record_count = 0;  ///< How many pairs were written.
};

/// A cursor over pairs in key order. The views are padded, and valid until the next call of `next`.
class PairCursor {
 public:
  virtual ~PairCursor() = default;

  /// Moves to the next pair, or returns false at the end.
  virtual bool next() = 0;

  std::string_view key;
  std::string_view value;
  bool repeats = false;          ///< Whether `key` equals the one before.
  bool has_stable_keys = false;  ///< Whether keys stay valid as long as the cursor does.
};

}  // namespace millrace::detail

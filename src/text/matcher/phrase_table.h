#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/anonymous_mapping.h"
#include "text/matcher/key_code_table.h"
#include "text/matcher/memory_account.h"

namespace millrace::phrases {

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Returns a mask of the valid bytes in the last 64-bit word of a string of `size` bytes.
inline std::uint64_t get_last_word_mask(std::size_t size) {
  return ~std::uint64_t{0} >> (-size % 8 * 8);
}

inline constexpr std::uint64_t hash_multiplier = 0x9E3779B97F4A7C15;

/// Requires `size >= 1` and seven readable bytes after the end. Only the high bits of the result
/// are well distributed.
inline std::uint64_t hash_bytes(const char* bytes, std::size_t size) {
  std::uint64_t state = 0;
  std::size_t offset = 0;
  for (; offset + 8 < size; offset += 8) {
    state = std::rotl((state ^ load_word(bytes + offset)) * hash_multiplier, 29);
  }
  return (state ^ (load_word(bytes + offset) & get_last_word_mask(size))) * hash_multiplier;
}

/// A term or an allowed phrase. Its folded text and its match key follow it in memory, so that
/// verifying a hit usually touches one cache line.
struct Phrase {
  static constexpr std::uint32_t allowed = UINT32_MAX;

  /// The id of another phrase with the same hash, or 0. For a variant, the id of its
  /// representative.
  std::uint32_t next;
  std::uint32_t term;  ///< The term id, or `allowed`.
  std::uint16_t size;
  std::uint16_t key_size;  ///< 0 for a phrase that has only symbols.
  std::uint16_t anchor;    ///< Offset in `folded` of the first character with a code, or 0.
  bool starts_word : 1;    ///< Whether the start and the end require a word boundary.
  bool ends_word : 1;
  bool has_variants : 1;
  /// The anchor is at offset 0 and does not attach to the previous character.
  bool has_fast_path : 1;

  /// The folded text, with one space for each run of white space. Seven bytes after it are
  /// readable.
  std::string_view folded() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  std::string_view from_anchor() const { return folded().substr(anchor); }
  std::string_view key() const { return {folded().data() + size, key_size}; }

  /// Two phrases are duplicates if this value is equal.
  std::pair<bool, std::string_view> get_identity() const { return {term == allowed, folded()}; }
};

/// A hash table of phrases, keyed by match key or, if that is empty, by first symbol.
///
/// A hash chain contains only a few phrases with the same key. Further ones are stored as variants
/// of one of those phrases, their representative, and are found through a VariantTrie.
class PhraseTable {
 public:
  /// Orders phrase ids so that duplicate phrases are equivalent.
  struct CompareText {
    bool operator()(std::uint32_t left, std::uint32_t right) const {
      return table->get_phrase(left).get_identity() < table->get_phrase(right).get_identity();
    }
    const PhraseTable* table;
  };
  using VariantSet = std::set<std::uint32_t, CompareText>;

  explicit PhraseTable(KeyCodeTable code_table);

  /// Returns `term`, or the id of an earlier term with the same folded text.
  std::uint32_t add(std::string_view original_text, std::uint32_t term, MemoryAccount& memory);

  static std::uint32_t hash_key(std::string_view key) {
    return hash_bytes(key.data(), key.size()) >> 32;
  }
  static std::uint32_t hash_symbol(char32_t folded);

  /// Returns the id of the first phrase with `hash`, or 0.
  std::uint32_t find(std::uint32_t hash) const { return slots_[find_slot(hash)].phrase_id; }
  void prefetch_slot(std::uint32_t hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }

  const Phrase& get_phrase(std::uint32_t phrase_id) const {
    return records_.as<Phrase>()[phrase_id];
  }

  std::uint32_t get_id(const Phrase& phrase) const {
    return static_cast<std::uint32_t>(&phrase - records_.as<Phrase>());
  }

  /// Returns the ids of all phrases except variants, in insertion order.
  std::span<const std::uint32_t> phrase_ids() const { return phrase_ids_; }
  const VariantSet& variant_ids() const { return variant_ids_; }

  /// Returns the ids of the phrases whose match keys start with `prefix`. The first call sorts all
  /// ids.
  std::span<const std::uint32_t> find_by_key_prefix(std::string_view prefix) const;

  KeyCodeTable code_table() const { return code_table_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t phrase_id = 0;
  };

  std::size_t find_slot(std::uint32_t hash) const {
    std::size_t slot = hash >> shift_;
    while (slots_[slot].hash != hash && slots_[slot].phrase_id != 0) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  void fold(std::string_view original_text);
  Phrase& write_record(std::uint32_t term);
  void grow_slots(MemoryAccount& memory);

  KeyCodeTable code_table_;
  AnonymousMapping records_;
  std::uint32_t next_phrase_id_ = 1;  ///< A phrase id is an offset in units of sizeof(Phrase).
  std::vector<std::uint32_t> phrase_ids_;
  VariantSet variant_ids_{CompareText{this}};
  std::vector<Slot> slots_;
  unsigned shift_;
  std::string unnormalized_;
  std::string folded_;

  mutable std::once_flag sorted_once_;
  mutable std::vector<std::uint32_t> sorted_;
};

}  // namespace millrace::phrases

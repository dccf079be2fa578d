#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/document.h>

namespace millrace::jobs {

/// An open-addressing hash table of word counts, with no allocation per word. The words must total
/// less than 4 GiB.
class WordCountTable {
 public:
  WordCountTable();

  bool contains(std::string_view word) const;
  void add(std::string_view word);

  /// These overloads are faster, with no branch on the length of a short word or on whether it is
  /// new.
  bool contains(PaddedView word) const;
  void add(PaddedView word);

  /// Calls `on_word` with each word and its count, and clears the table. The time is
  /// proportional to the number of words, not to the capacity.
  template <class Callback>
  void drain(const Callback& on_word) {
    for (std::size_t index = 0; index < size_; ++index) {
      Slot& slot = slots_[used_slot_indexes_[index]];
      on_word(get_word(slot), slot.count);
      slot = {};
    }
    size_ = 0;
    long_words_.clear();
  }

  /// Returns an upper bound on the memory in use while `add(word)` runs. A container that doubles
  /// briefly holds both its old and its new storage.
  std::size_t get_peak_bytes_to_add(std::string_view word) const {
    const std::size_t slot_count = (size_ + 1 == used_slot_indexes_.size() ? 3 : 1) * slots_.size();
    return slot_count * (sizeof(Slot) + sizeof(std::uint32_t)) +
           2 * (long_words_.size() + word.size());
  }

  /// Returns the approximate memory that the current words require.
  std::size_t memory_bytes() const {
    return long_words_.size() + size_ * min_slots_per_word * sizeof(Slot);
  }

 private:
  /// A short word, zero-filled, with its length in the last byte. For a longer word, its hash,
  /// then its length, then a last byte of 0xFF.
  using Key = std::array<std::uint64_t, 2>;

  static constexpr std::size_t max_inline_size = sizeof(Key) - 1;
  static constexpr std::size_t min_slots_per_word = 3;

  struct Slot {
    Key key{};
    std::uint32_t count = 0;             ///< 0 in a free slot.
    std::uint32_t long_word_offset = 0;  ///< Into `long_words_`.
  };

  std::string_view get_word(const Slot& slot) const {
    const std::size_t size = slot.key[1] >> 56;
    if (size <= max_inline_size) return {reinterpret_cast<const char*>(slot.key.data()), size};
    return {&long_words_[slot.long_word_offset], static_cast<std::uint32_t>(slot.key[1])};
  }

  Key make_key(PaddedView word) const;
  Key make_key(std::string_view word) const;

  /// Returns the index of the slot that holds `word`, or else of the free slot for it.
  std::size_t find_slot(Key key, std::string_view word) const;
  void add(Key key, std::string_view word);
  void grow();

  std::uint64_t seed_;
  std::string long_words_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> used_slot_indexes_;  ///< The first `size_` are the slots in use.
  std::size_t size_ = 0;
};

}  // namespace millrace::jobs

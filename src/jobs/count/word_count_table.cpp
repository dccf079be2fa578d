#include "jobs/count/word_count_table.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include <xxhash.h>

namespace millrace::jobs {
namespace {

/// The seed is random, so that no input can be crafted to collide.
std::uint64_t get_process_seed() {
  static const std::uint64_t seed = std::random_device()();
  return seed;
}

}  // namespace

WordCountTable::WordCountTable()
    : seed_(get_process_seed()),
      slots_(4096),
      used_slot_indexes_(slots_.size() / min_slots_per_word + 1) {}

inline WordCountTable::Key WordCountTable::make_key(PaddedView word) const {
  if (word.size() > max_inline_size) [[unlikely]] {
    return {XXH3_64bits_withSeed(word.data(), word.size(), seed_), 0xFFULL << 56 | word.size()};
  }
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros{UINT64_MAX, UINT64_MAX};
  Key bytes;
  Key mask;
  std::memcpy(&bytes, word.data(), sizeof bytes);
  std::memcpy(&mask, reinterpret_cast<const char*>(&ones_then_zeros) + sizeof mask - word.size(),
              sizeof mask);
  return {bytes[0] & mask[0], (bytes[1] & mask[1]) | word.size() << 56};
}

WordCountTable::Key WordCountTable::make_key(std::string_view word) const {
  std::array<char, sizeof(Key)> copy{};
  word.copy(copy.data(), copy.size());
  return make_key(
      PaddedView(word.size() > max_inline_size ? word.data() : copy.data(), word.size()));
}

inline std::size_t WordCountTable::find_slot(Key key, std::string_view word) const {
  for (std::size_t index = XXH3_64bits_withSeed(&key, sizeof key, seed_);; ++index) {
    index &= slots_.size() - 1;
    const Slot& slot = slots_[index];
    const std::uint64_t difference = (slot.key[0] ^ key[0]) | (slot.key[1] ^ key[1]);
    if (std::min<std::uint64_t>(difference, slot.count) != 0) continue;
    if (word.size() <= max_inline_size || slot.count == 0 || word == get_word(slot)) return index;
  }
}

inline void WordCountTable::add(Key key, std::string_view word) {
  const std::size_t index = find_slot(key, word);
  Slot& slot = slots_[index];
  if (word.size() > max_inline_size && slot.count == 0) {
    slot.long_word_offset = static_cast<std::uint32_t>(long_words_.size());
    long_words_ += word;
  }
  slot.key = key;
  used_slot_indexes_[size_] = static_cast<std::uint32_t>(index);
  size_ += static_cast<std::size_t>(slot.count++ == 0);
  if (size_ == used_slot_indexes_.size()) grow();
}

bool WordCountTable::contains(std::string_view word) const {
  return size_ != 0 && slots_[find_slot(make_key(word), word)].count != 0;
}

bool WordCountTable::contains(PaddedView word) const {
  return size_ != 0 && slots_[find_slot(make_key(word), word)].count != 0;
}

void WordCountTable::add(std::string_view word) {
  add(make_key(word), word);
}

void WordCountTable::add(PaddedView word) {
  add(make_key(word), word);
}

void WordCountTable::grow() {
  const std::vector<Slot> old_slots = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  for (std::uint32_t& index : used_slot_indexes_) {
    const Slot& slot = old_slots[index];
    index = static_cast<std::uint32_t>(find_slot(slot.key, get_word(slot)));
    slots_[index] = slot;
  }
  used_slot_indexes_.resize(slots_.size() / min_slots_per_word + 1);
}

}  // namespace millrace::jobs

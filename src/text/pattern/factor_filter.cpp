#include "text/pattern/factor_filter.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace millrace::patterns {
namespace {

constexpr std::size_t bucket_count = 8;

using Bytes128 = std::uint8_t __attribute__((vector_size(16)));
using Words128 = std::uint64_t __attribute__((vector_size(16)));

/// Returns `word` shifted left by `count` bytes in a 128-bit register.
template <int count, int... index>
Words128 shift_bytes(std::uint64_t word, std::integer_sequence<int, index...> /*indexes*/) {
  const auto bytes = reinterpret_cast<Bytes128>(Words128{word, 0});
  return reinterpret_cast<Words128>(
      __builtin_shufflevector(Bytes128{}, bytes, (16 - count + index)...));
}

}  // namespace

FactorFilter::FactorFilter(std::vector<Factor> factors, phrases::MemoryAccount& memory) {
  const std::size_t group_count = (factors.size() + 63) / 64;
  memory.charge(table_size * sizeof rejections_[0] + group_count * sizeof(Group));
  rejections_.assign(table_size, ~std::uint64_t{0});
  groups_.resize(group_count);

  // A bucket is only as selective as its shortest factor, so similar factors share one.
  std::ranges::sort(factors, {}, [](const Factor& factor) {
    return std::pair(factor.bytes.size(), estimate_frequency(factor.bytes));
  });
  for (std::size_t index = 0; index < factors.size(); ++index) {
    const auto& [bytes, pattern_index] = factors[index];
    add_to_bucket(bytes, index * bucket_count / factors.size());
    Group& group = groups_[index / 64];
    group.pattern_indexes[index % 64] = pattern_index;
    for (std::size_t distance = 0; distance < max_factor_size; ++distance) {
      for (std::size_t byte = 0; byte < 256; ++byte) {
        const bool is_accepted =
            distance >= bytes.size() || bytes[bytes.size() - 1 - distance][byte];
        group.masks[distance][byte] |= std::uint64_t{is_accepted} << index % 64;
      }
    }
  }
}

void FactorFilter::add_to_bucket(const ByteSequence& bytes, std::size_t bucket) {
  const ByteSet any_byte = ByteSet().set();
  std::bitset<16> next_nibbles = 0xFFFF;
  for (std::size_t distance = 0; distance < max_factor_size; ++distance) {
    const ByteSet& accepted =
        distance < bytes.size() ? bytes[bytes.size() - 1 - distance] : any_byte;
    std::bitset<16> nibbles;
    for (std::size_t byte = 0; byte < 256; ++byte) {
      if (!accepted[byte]) continue;
      nibbles.set(byte % 16);
      for (std::size_t nibble = 0; nibble < 16; ++nibble) {
        rejections_[nibble << 8 | byte] &=
            ~(std::uint64_t{next_nibbles[nibble]} << (8 * distance + bucket));
      }
    }
    next_nibbles = nibbles;
  }
}

void FactorFilter::find_factors(PaddedView text, const FactorCallback& on_factor) const {
  if (groups_.empty()) return;
  const std::uint64_t* const table = rejections_.data();
  Words128 state{};
  for (std::size_t start = 0; start < text.size(); start += 8) {
    const auto look_up = [&](int offset) {
      std::uint16_t pair = 0;
      std::memcpy(&pair, text.data() + start + offset, sizeof pair);
      return table[pair % table_size];
    };
    state = Words128{state[1], 0} | [&]<int... offset>(std::integer_sequence<int, offset...>) {
      return (shift_bytes<offset>(look_up(offset), std::make_integer_sequence<int, 16>()) | ...);
    }(std::make_integer_sequence<int, 8>());
    for (std::uint64_t candidates = ~state[0]; candidates != 0;) {
      const std::size_t offset = std::countr_zero(candidates) / 8;
      candidates &= ~(std::uint64_t{0xFF} << 8 * offset);
      if (start + offset < text.size()) confirm_candidate(text, start + offset, on_factor);
    }
  }
}

void FactorFilter::confirm_candidate(PaddedView text, std::size_t last_offset,
                                     const FactorCallback& on_factor) const {
  const std::size_t size = std::min(max_factor_size, last_offset + 1);
  for (const Group& group : groups_) {
    std::uint64_t matches = ~std::uint64_t{0};
    for (std::size_t distance = 0; distance < size; ++distance) {
      matches &= group.masks[distance][static_cast<std::uint8_t>(text[last_offset - distance])];
    }
    for (; matches != 0; matches &= matches - 1) {
      on_factor(group.pattern_indexes[std::countr_zero(matches)], last_offset);
    }
  }
}

}  // namespace millrace::patterns

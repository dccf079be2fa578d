#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <millrace/document.h>

#include "text/matcher/memory_account.h"
#include "text/pattern/factors.h"

namespace millrace::patterns {

/// Finds the necessary factors of all patterns in one pass, so that RE2 reads only the text near
/// them. A shift-or automaton over eight buckets of factors selects candidates, as in Hyperscan's
/// FDR, and bit masks over all factors confirm them.
class FactorFilter {
 public:
  struct Factor {
    ByteSequence bytes;
    std::uint32_t pattern_index;
  };

  using FactorCallback = std::function<void(std::uint32_t pattern_index, std::size_t last_offset)>;

  FactorFilter(std::vector<Factor> factors, phrases::MemoryAccount& memory);

  /// Calls `on_factor` with the offset of the last byte of each occurrence, in ascending order. It
  /// may also report a suffix of a factor at the start of `text`.
  void find_factors(PaddedView text, const FactorCallback& on_factor) const;

 private:
  /// A table index is a byte and the low four bits of the next.
  static constexpr std::size_t table_size = 4096;

  /// 64 factors. Bit i of `masks[distance][byte]` is set if factor i accepts `byte` at `distance`
  /// from its end.
  struct Group {
    std::array<std::array<std::uint64_t, 256>, max_factor_size> masks{};
    std::array<std::uint32_t, 64> pattern_indexes{};
  };

  void add_to_bucket(const ByteSequence& bytes, std::size_t bucket);
  void confirm_candidate(PaddedView text, std::size_t last_offset,
                         const FactorCallback& on_factor) const;

  /// Bit b of byte d of an entry is set if no factor of bucket b accepts the index at distance d
  /// from its end.
  std::vector<std::uint64_t> rejections_;
  std::vector<Group> groups_;
};

}  // namespace millrace::patterns

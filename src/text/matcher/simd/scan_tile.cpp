#include "text/matcher/simd/scan_tile.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "text/matcher/match_key_buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/matcher/simd/scan_tile.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"
#include "text/matcher/simd/bytes-inl.h"
#include "text/matcher/simd/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

using phrases::HanFilter;
using phrases::NibbleMasks;
using phrases::TrigramTable;
using phrases::WordFilter;
using simd::HanSequence;
using simd::WordScanOutput;

/// The text is in the L2 cache, from which the hardware prefetcher fetches too late.
constexpr std::size_t prefetch_distance = 512;

/// Faster than `append_positions` for a sparse mask.
HWY_INLINE std::uint32_t* append_sparse_positions(std::uint64_t bits, std::size_t base,
                                                  std::uint32_t* out) {
  for (; bits != 0; bits &= bits - 1) *out++ = base + std::countr_zero(bits);
  return out;
}

/// Tests whether `compute`, from a text offset to a vector, has a nonzero byte in the row at `row`.
template <class Compute>
HWY_INLINE bool has_nonzero_byte(std::size_t row, const Compute& compute) {
  const ByteTag tag;
  auto combined = compute(row);
  for (std::size_t offset = hn::Lanes(tag); offset < 64; offset += hn::Lanes(tag))
    combined = hn::Or(combined, compute(row + offset));
  return !hn::AllTrue(tag, hn::Eq(combined, hn::Zero(tag)));
}

/// Returns a mask of the nonzero bytes, with arguments as for `has_nonzero_byte`.
template <class Compute>
HWY_INLINE std::uint64_t compute_nonzero_bits(std::size_t row, const Compute& compute) {
  return ~compute_bits(row, [&](std::size_t offset)
                                HWY_ATTR { return hn::Eq(compute(offset), hn::Zero(ByteTag())); });
}

/// For each position from `text`, returns the buckets that accept the `width` bytes at it. If
/// `starts_ascii`, none accepts a position with a non-ASCII byte.
template <std::size_t width, bool starts_ascii>
HWY_INLINE ByteVector get_nibble_buckets(const NibbleMasks& masks, const char* text) {
  const ByteTag tag;
  auto buckets = hn::Set(tag, 0xFF);
  for (std::size_t i = 0; i != width; ++i) {
    const auto nibbles =
        hn::And(load_bytes(text + i), hn::Set(tag, starts_ascii && i == 0 ? 0x8F : 0x0F));
    buckets = hn::And(buckets, look_up(masks.tables[i], nibbles));
  }
  return buckets;
}

HWY_INLINE std::uint64_t compute_word_bits(const char* text) {
  return bits_where(text, [](ByteVector bytes) HWY_ATTR { return are_ascii_words(bytes); });
}

HWY_INLINE std::uint64_t compute_han_bits(const char* text) {
  return bits_within(text, HanFilter::min_lead_byte, HanFilter::max_lead_byte);
}

/// Like `append_sparse_positions`, with no branch for the first four bits. May overwrite four
/// entries.
HWY_INLINE std::uint32_t* append_few_positions(std::uint64_t bits, std::size_t base,
                                               std::uint32_t* out) {
  constexpr std::uint64_t last_bit = 1ULL << 63;  // Keeps GCC from branching on an empty mask.
  std::uint32_t* const end = out + std::popcount(bits);
  do {
    for (int i = 0; i < 4; ++i, bits &= bits - 1) *out++ = base + std::countr_zero(bits | last_bit);
  } while (HWY_UNLIKELY(bits != 0));
  return end;
}

/// Returns the number of ASCII letters and digits at `text`, up to `WordFilter::prefix_size`.
HWY_INLINE std::size_t measure_word(const char* text) {
  const ByteTag tag;
  std::uint64_t bits = 0;
  for (std::size_t offset = 0; offset < WordFilter::prefix_size; offset += hn::Lanes(tag)) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(tag, are_ascii_words(load_bytes(text + offset)),
                      reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << offset;
  }
  return std::countr_zero(~bits | 1U << WordFilter::prefix_size);
}

/// A table indexed by a lead byte: 1 for E2, up to 15 for F0 and above. Lower bytes have index 0.
using LeadTable = std::array<std::uint8_t, 16>;
constexpr std::uint8_t lead_table_base = 0xE1;

HWY_INLINE ByteVector look_up_lead(const LeadTable& table, const char* text) {
  const ByteTag tag;
  const auto index = hn::SaturatedSub(load_bytes(text), hn::Set(tag, lead_table_base));
  return look_up(table, hn::Min(index, hn::Set(tag, 15)));
}

/// Marks the first bytes of non-ASCII characters, except common Han and the most frequent visible
/// punctuation: U+2500 to U+253F (─), U+3000 to U+3002 (。) and U+FF00 to U+FF0F (，).
HWY_INLINE ByteMask starts_relevant_character(const char* text) {
  alignas(16) static constexpr LeadTable second_bytes{0, 0x94, 0x80, 0, 0, 0, 0,   0,
                                                      0, 0,    0,    0, 0, 0, 0xBC};
  alignas(16) static constexpr LeadTable third_byte_limits{0, 0xC0, 0x83, 0, 0, 0, 0,   0,
                                                           0, 0,    0,    0, 0, 0, 0x90};
  const auto bytes = load_bytes(text);
  const auto is_punctuation =
      hn::And(hn::Eq(load_bytes(text + 1), look_up_lead(second_bytes, text)),
              hn::Lt(load_bytes(text + 2), look_up_lead(third_byte_limits, text)));
  const auto is_han = within(bytes, HanFilter::min_lead_byte, HanFilter::max_lead_byte);
  return hn::AndNot(hn::Or(is_punctuation, is_han), hn::Lt(hn::Set(ByteTag(), 0xBF), bytes));
}

/// Implements `find_words`, except for the Bloom filter. If `is_sparse`, it first tests whether a
/// row can be skipped.
template <std::size_t width, bool is_sparse>
HWY_NOINLINE WordScanOutput scan_words(const WordFilter::Words& words, const char* text,
                                       std::size_t size, WordScanOutput out) {
  const ByteTag tag;
  const NibbleMasks masks = words.masks;  // A copy can stay in registers.
  const auto short_buckets = hn::Set(tag, words.short_buckets);
  const auto get_buckets = [&](std::size_t offset) HWY_ATTR {
    return get_nibble_buckets<width, true>(masks, text + offset);
  };
  const auto get_short_buckets = [&](std::size_t offset) HWY_ATTR {
    return hn::And(get_buckets(offset), short_buckets);
  };
  auto all_bits = hn::Zero(tag);
  std::uint64_t carry = phrases::is_ascii_word_byte(text[-1]) ? 1 : 0;
  for (std::size_t row = 0; row < size; row += 64) {
    const char* const bytes = text + row;
    hwy::Prefetch(bytes + prefetch_distance);
    for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(tag))
      all_bits = hn::Or(all_bits, load_bytes(bytes + offset));
    if (is_sparse && HWY_LIKELY(!has_nonzero_byte(row, get_buckets))) continue;

    const std::uint64_t in_word = compute_word_bits(bytes);
    const std::uint64_t after_word =
        is_sparse ? compute_word_bits(bytes - 1) : in_word << 1 | carry;
    carry = in_word >> 63;
    // A word that reaches the end of the row counts as long.
    static_assert(WordFilter::min_long_word_size == 6);
    const std::uint64_t near_end = ~in_word | ~in_word >> 1;
    std::uint64_t accepted = ~(near_end | near_end >> 2 | near_end >> 4);
    if (width != 0) {
      accepted &= compute_nonzero_bits(row, get_buckets);
      accepted |= compute_nonzero_bits(row, get_short_buckets);
    }
    out.words = append_few_positions(accepted & in_word & ~after_word, row, out.words);
  }

  if (hn::AllTrue(tag, hn::Lt(all_bits, hn::Set(tag, 0x80)))) return out;
  const auto is_relevant = [&](std::size_t offset)
                               HWY_ATTR { return starts_relevant_character(text + offset); };
  const auto get_high_bits = [&](std::size_t offset) HWY_ATTR {
    return hn::And(load_bytes(text + offset), hn::Set(tag, 0x80));
  };
  for (std::size_t row = 0; row < size; row += 64) {
    if (!has_nonzero_byte(row, get_high_bits)) continue;
    out.characters = append_sparse_positions(compute_bits(row, is_relevant), row, out.characters);
  }
  return out;
}

WordScanOutput find_words(const WordFilter::Words& words, const char* text, std::size_t size,
                          WordScanOutput out) {
  // In the order of WordFilter::Kernel.
  static constexpr std::array kernels{scan_words<4, true>, scan_words<6, true>,
                                      scan_words<6, false>, scan_words<4, false>,
                                      scan_words<0, false>};
  const auto scan = kernels[std::to_underlying(words.kernel)];
  const WordScanOutput end = scan(words, text, size, out);
  const auto contains_key = words.keys.make_tester();
  for (const std::uint32_t offset : std::span(out.words, end.words)) {
    const char* const word = text + offset;
    if (HWY_UNLIKELY(contains_key(WordFilter::Words::make_key(word, measure_word(word)))))
      *out.words++ = offset;
  }
  return {out.words, end.characters};
}

std::uint32_t* find_long_characters(const NibbleMasks& shared, const char* text, std::size_t size,
                                    std::uint32_t* out) {
  const NibbleMasks masks = shared;
  const auto get_buckets = [&](std::size_t offset) HWY_ATTR {
    const auto is_lead = hn::Lt(hn::Set(ByteTag(), 0xDF), load_bytes(text + offset));
    return hn::IfThenElseZero(is_lead, get_nibble_buckets<3, false>(masks, text + offset));
  };
  for (std::size_t row = 0; row < size; row += 64) {
    hwy::Prefetch(text + row + prefetch_distance);
    if (HWY_LIKELY(!has_nonzero_byte(row, get_buckets))) continue;
    const std::uint64_t bits = compute_nonzero_bits(row, get_buckets) & first_bits(size - row);
    out = append_sparse_positions(bits, row, out);
  }
  return out;
}

/// Teddy masks for the first three bytes of the ranges that contain rare Han, one per bucket. Bits
/// 2 to 5 of a continuation byte index its table.
alignas(16) constexpr auto rare_han_masks = [] {
  constexpr std::array<std::pair<char32_t, char32_t>, 8> ranges{{{0x2E80, 0x2FFF},
                                                                 {0x3005, 0x3007},
                                                                 {0x3021, 0x303B},
                                                                 {0x3192, 0x3FFF},
                                                                 {0x4DC0, 0x4DFF},
                                                                 {0xF900, 0xFAFF},
                                                                 {0x1F200, 0x1F2FF},
                                                                 {0x20000, 0x3FFFF}}};
  std::array<std::array<std::uint8_t, 16>, 3> tables{};
  const auto add_character = [&](char32_t character, std::size_t bucket_index) {
    const char32_t bits = character < 0x10000 ? character : character >> 6;
    const char32_t lead = (character < 0x10000 ? 0xE0 : 0xF0) | bits >> 12;
    tables[0][lead - lead_table_base] |= 1U << bucket_index;
    tables[1][bits >> 8 & 15] |= 1U << bucket_index;
    tables[2][bits >> 2 & 15] |= 1U << bucket_index;
  };
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const auto [first, last] = ranges[index];
    for (char32_t character = first; character <= last; character += first < 0x10000 ? 1 : 256)
      add_character(character, index);
  }
  add_character(0x16FE2, 7);  // Ideographic marks, up to U+16FF1.
  return tables;
}();

HWY_INLINE ByteVector get_rare_han_buckets(const char* text) {
  const ByteTag tag;
  const auto look_up_continuation = [&](std::size_t index) HWY_ATTR {
    const auto bits = hn::And(hn::ShiftRight<2>(load_bytes(text + index)), hn::Set(tag, 15));
    return look_up(rare_han_masks[index], bits);
  };
  return hn::And(look_up_lead(rare_han_masks[0], text),
                 hn::And(look_up_continuation(1), look_up_continuation(2)));
}

/// For each byte value, the indexes of the two bytes after each of its first four set bits. The
/// last entry is padding for 16-byte loads.
alignas(8) constexpr auto han_code_indexes = [] {
  std::array<std::array<std::uint8_t, 8>, 257> table{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    for (std::uint8_t bit = 0, count = 0; bit < 8 && count < 8; ++bit) {
      if ((byte >> bit & 1) == 0) continue;
      table[byte][count++] = bit + 1;
      table[byte][count++] = bit + 2;
    }
  }
  return table;
}();

/// Appends the code of each character that `leads` marks. May overwrite eight entries after them.
HWY_INLINE HanFilter::Code* append_han_codes(const char* row, const std::uint64_t& leads,
                                             HanFilter::Code* out) {
#if HWY_TARGET == HWY_SCALAR
  for (std::uint64_t bits = leads; bits != 0; bits &= bits - 1)
    std::memcpy(out++, row + std::countr_zero(bits) + 1, sizeof *out);
#else
  const hn::Full128<std::uint8_t> tag;
  const auto* const indexes = reinterpret_cast<const std::uint8_t*>(&han_code_indexes);
  for (std::size_t i = 0; i < 8; ++i) {
    const std::size_t part = reinterpret_cast<const std::uint8_t*>(&leads)[i];
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(row + 8 * i));
    hn::StoreU(hn::TableLookupBytes(bytes, hn::LoadU(tag, indexes + 8 * part)), tag,
               reinterpret_cast<std::uint8_t*>(out));
    out += std::popcount(part);
  }
#endif
  return out;
}

// Each step is a separate loop, because a branch on the content of a row would be mispredicted.
void extract_han(const char* text, std::size_t size, HanSequence& sequence) {
  const ByteTag tag;
  const auto get_buckets = [&](std::size_t offset)
                               HWY_ATTR { return get_rare_han_buckets(text + offset); };
  auto all_buckets = hn::Zero(tag);
  HanSequence::Row* rows_end = sequence.rows.data();
  for (std::size_t row = 0; row < size; row += 64) {
    hwy::Prefetch(text + row + prefetch_distance);
    for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(tag))
      all_buckets = hn::Or(all_buckets, get_buckets(row + offset));
    const std::uint64_t leads = compute_han_bits(text + row);
    rows_end->leads = leads;
    rows_end->offset = row;
    rows_end += leads != 0 ? 1 : 0;
  }

  HanFilter::Code* out = sequence.codes.data();
  for (HanSequence::Row& row : std::span(sequence.rows.data(), rows_end)) {
    out = append_han_codes(text + row.offset, row.leads, out);
    row.end_index = out - sequence.codes.data();
  }
  std::fill_n(out, HanSequence::padding, 0);
  sequence.size = out - sequence.codes.data();

  std::uint32_t* suspect = sequence.suspects.data();
  if (!hn::AllTrue(tag, hn::Eq(all_buckets, hn::Zero(tag)))) {
    for (std::size_t row = 0; row < size; row += 64)
      suspect = append_sparse_positions(compute_nonzero_bits(row, get_buckets), row, suspect);
  }
  sequence.suspect_count = suspect - sequence.suspects.data();
}

// A gather instruction is slower than these scalar loads on many processors.
std::uint32_t* find_han_trigrams(const TrigramTable& table, const HanFilter::Code* codes,
                                 std::size_t count, std::uint32_t* out) {
  alignas(64) std::array<std::uint16_t, HanSequence::max_size + 64> indexes;
  alignas(64) std::array<std::uint8_t, HanSequence::max_size + 64> third_bytes;
  alignas(64) std::array<std::uint8_t, HanSequence::max_size + 64> entries;
  const hn::CappedTag<std::uint16_t, 32> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
  const int shift = table.get_shift();
  const std::size_t padded_count = (count + 63) / 64 * 64;
  for (std::size_t i = 0; i < padded_count; i += hn::Lanes(tag)) {
    const auto load_last_bytes = [&](std::size_t distance) HWY_ATTR {
      return hn::ShiftRight<8>(hn::LoadU(tag, codes + i + distance));
    };
    const auto hash = hn::Mul(hn::LoadU(tag, codes + i), hn::Set(tag, TrigramTable::multiplier));
    hn::Store(
        hn::Xor(hn::ShiftRightSame(hash, shift), hn::And(load_last_bytes(1), hn::Set(tag, 63))),
        tag, indexes.data() + i);
    const auto third = hn::BitCast(hn::RebindToSigned<decltype(tag)>(), load_last_bytes(2));
    hn::Store(hn::DemoteTo(byte_tag, third), byte_tag, third_bytes.data() + i);
  }

  const std::uint8_t* const table_entries = table.entries();
  for (std::size_t base = 0; base < padded_count; base += 16) {
#pragma GCC unroll 16
    for (std::size_t i = base; i < base + 16; ++i) entries[i] = table_entries[indexes[i]];
  }

  alignas(16) static constexpr std::array<std::uint8_t, 16> bit_values{1, 2, 4, 8, 16, 32, 64, 128};
  const auto test_third = [&](std::size_t i) HWY_ATTR {
    const auto bit_index = hn::And(load_bytes(third_bytes.data() + i), hn::Set(ByteTag(), 7));
    return hn::And(load_bytes(entries.data() + i), look_up(bit_values, bit_index));
  };
  for (std::size_t base = 0; base < count; base += 64)
    out = append_few_positions(compute_nonzero_bits(base, test_third) & first_bits(count - base),
                               base, out);
  return out;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(find_words);
HWY_EXPORT(find_long_characters);
HWY_EXPORT(extract_han);
HWY_EXPORT(find_han_trigrams);

simd::WordScanOutput simd::find_words(const phrases::WordFilter::Words& words, const char* text,
                                      std::size_t size, WordScanOutput out) {
  return HWY_DYNAMIC_DISPATCH(find_words)(words, text, size, out);
}

std::uint32_t* simd::find_long_characters(const phrases::NibbleMasks& masks, const char* text,
                                          std::size_t size, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(find_long_characters)(masks, text, size, out);
}

void simd::extract_han(const char* text, std::size_t size, HanSequence& sequence) {
  HWY_DYNAMIC_DISPATCH(extract_han)(text, size, sequence);
}

std::uint32_t* simd::find_han_trigrams(const phrases::TrigramTable& table,
                                       const phrases::HanFilter::Code* codes, std::size_t count,
                                       std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(find_han_trigrams)(table, codes, count, out);
}

}  // namespace millrace
#endif

#include "text/matcher/simd/append_match_key.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/matcher/simd/append_match_key.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"
#include "text/matcher/simd/bytes-inl.h"
#include "text/matcher/simd/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

using phrases::KeyCode;
using phrases::KeyCodeTable;
using Arrays = phrases::MatchKeyBuffer::Arrays;
constexpr std::size_t row_size = phrases::MatchKeyBuffer::row_size;

/// Optimized for three-byte characters: one multiplication moves the bits of the first byte above
/// those of the third.
HWY_INLINE char32_t decode_character(const char* text) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  if (HWY_UNLIKELY((bytes & 0xF0) != 0xE0)) return unicode::decode_character(text);
  return (bytes & 0x3F000F) * 0x10000001 >> 16 | (bytes >> 2 & 0xFC0);
}

#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SCALAR

/// Stores the bytes selected by `mask` contiguously, and may overwrite the rest of one vector.
HWY_INLINE void compress_store(ByteVector bytes, ByteMask mask, std::uint8_t* out) {
  if constexpr (HWY_TARGET == HWY_AVX3_DL) {  // Some processors are slow to compress to memory.
    hn::StoreU(hn::Compress(bytes, mask), ByteTag(), out);
  } else {
    hn::CompressStore(bytes, mask, ByteTag(), out);
  }
}

#else

/// For each byte value, the indexes of its set bits.
alignas(8) constexpr auto set_bit_indexes = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = static_cast<std::uint8_t>(bit);
    }
  }
  return table;
}();

/// Highway 1.0.3's CompressStore uses the same method, but its table is a local variable, which GCC
/// 16 copies to the stack (2 KiB) on every call.
HWY_INLINE void compress_store(ByteVector bytes, ByteMask mask, std::uint8_t* out) {
  const hn::CappedTag<std::uint8_t, 8> eight_lanes;
  alignas(64) std::array<std::uint8_t, 64> lanes;
  hn::Store(bytes, ByteTag(), lanes.data());
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(ByteTag(), mask, bits.data());
  for (std::size_t i = 0; i < hn::Lanes(ByteTag()) / 8; ++i) {
    const auto order = hn::Load(eight_lanes, set_bit_indexes[bits[i]].data());
    hn::StoreU(hn::TableLookupBytes(hn::Load(eight_lanes, lanes.data() + 8 * i), order),
               eight_lanes, out);
    out += std::popcount(bits[i]);
  }
}

#endif

/// Appends the `codes` selected by `mask`. They are at `offset` in the row at text offset `origin`.
HWY_INLINE Arrays append_codes(ByteVector codes, ByteMask mask, ByteMask starts, std::size_t origin,
                               std::size_t offset, Arrays out) {
  const ByteTag tag;
  const auto token_starts = hn::Add(hn::Iota(tag, 1), hn::Set(tag, origin % row_size + offset));
  compress_store(codes, mask, out.bytes);
  compress_store(hn::IfThenElseZero(starts, token_starts), mask, out.token_starts());
  hn::StoreU(hn::Set(tag, origin / row_size), tag, out.rows());
  return {out.bytes + hn::CountTrue(tag, mask)};
}

/// A fast path that bypasses ChunkEncoder. Advances `origin` over whole ASCII rows before `end`.
HWY_INLINE Arrays append_ascii_rows(const char* text, std::size_t& origin, std::size_t end,
                                    bool& in_word, Arrays out) {
  for (; end - origin >= row_size && bits_within(text + origin, 0x80, 0xFF) == 0;
       origin += row_size) {
    const char* const row = text + origin;
    const std::uint64_t words =
        bits_where(row, [](ByteVector bytes) HWY_ATTR { return are_ascii_words(bytes); });
    const std::uint64_t starts = words & ~(words << 1 | static_cast<std::uint64_t>(in_word));
    in_word = words >> 63 != 0;
    for (std::size_t offset = 0; offset < row_size; offset += hn::Lanes(ByteTag())) {
      const auto bytes = load_bytes(row + offset);
      const std::uint64_t part = starts >> offset & first_bits(hn::Lanes(ByteTag()));
      const auto mask = hn::LoadMaskBits(ByteTag(), reinterpret_cast<const std::uint8_t*>(&part));
      out = append_codes(to_ascii_codes(bytes), are_ascii_words(bytes), mask, origin, offset, out);
    }
  }
  return out;
}

/// Marks the first bytes of common punctuation characters, which have no code.
HWY_INLINE ByteMask starts_punctuation(const char* text) {
  const auto byte_equals = [&](int offset, std::uint8_t byte) HWY_ATTR {
    return hn::Eq(load_bytes(text + offset), hn::Set(ByteTag(), byte));
  };
  const auto byte_in_range = [&](int offset, std::uint8_t first, std::uint8_t last) HWY_ATTR {
    return within(load_bytes(text + offset), first, last);
  };
  const auto general = hn::And(
      byte_equals(0, 0xE2), hn::Or(byte_equals(1, 0x80), byte_in_range(1, 0x94, 0x97)));  // “ — ─ ●
  const auto ideographic = hn::And(hn::And(byte_equals(0, 0xE3), byte_equals(1, 0x80)),
                                   byte_in_range(2, 0x80, 0x82));  // 、。
  const auto wide = hn::And(hn::And(byte_equals(0, 0xEF), byte_equals(1, 0xBC)),
                            byte_in_range(2, 0x81, 0x8F));  // ，！（
  return hn::Or(general, hn::Or(ideographic, wide));
}

/// Encodes up to `max_size` bytes of text in three loops. Each character's code is written at its
/// text offset, and the other bytes are then removed by compression. No branch depends on the
/// script, because mixed Chinese and English would mispredict it every few tokens.
class ChunkEncoder {  // NOLINT(*-member-init): clearing the arrays would cost more than filling
                      // them.
 public:
  static constexpr std::size_t max_size = 2048;

  /// Appends the codes of `text[0, size)`, which is at text offset `origin` of the match key.
  HWY_NOINLINE Arrays append(const char* text, std::size_t size, std::size_t origin, bool in_word,
                             KeyCodeTable code_table, Arrays out) {
    encode_by_rule(text, size, in_word, code_table.is_loose());
    // A code that starts at the last byte ends one past it.
    if (HWY_UNLIKELY(encode_by_table(text, code_table))) {
      for (std::size_t offset = 0; offset <= size; offset += row_size) {
        out = has_expansion(offset) ? expand_row(text, offset, origin + offset, code_table, out)
                                    : compress_row(offset, origin + offset, out);
      }
    } else {
      for (std::size_t offset = 0; offset <= size; offset += row_size)
        out = compress_row(offset, origin + offset, out);
    }
    return out;
  }

 private:
  /// The size marker of an ASCII letter or digit.
  static constexpr std::uint8_t in_ascii_word = 0x80;
  static_assert(KeyCode::expansion < in_ascii_word);

  /// Encodes ASCII and common Han arithmetically, and lists the offsets of the other characters.
  HWY_INLINE void encode_by_rule(const char* text, std::size_t size, bool in_word, bool loose) {
    sizes()[-1] = in_word ? in_ascii_word : 0;
    const auto needs_lookup = [&](std::size_t offset)
                                  HWY_ATTR { return encode_vector(text, offset, loose); };
    // At the start of a multibyte character, loads at offset 2 still end within the padding.
    const auto has_no_code = [&](std::size_t offset)
                                 HWY_ATTR { return starts_punctuation(text + offset); };
    lead_count_ = find_positions(size, needs_lookup, has_no_code, leads_.data()) - leads_.data();
    std::memset(sizes() + size, 0, row_size);
    codes_[size] = text[size + 1];  // Plain Han may start at the last byte.
  }

  /// Returns true if some character folds to several characters.
  HWY_INLINE bool encode_by_table(const char* text, KeyCodeTable code_table) {
    std::uint32_t all_sizes = 0;
    for (const std::size_t offset : std::span(leads_.data(), lead_count_)) {
      const KeyCode code = code_table.get_code(decode_character(text + offset));
      std::memcpy(codes_.data() + offset, &code.bits, 2);
      sizes()[offset] = static_cast<std::uint8_t>(code.size());
      all_sizes |= code.size();
    }
    return all_sizes == KeyCode::expansion;
  }

  /// Appends the codes of the row at `start`, which is at text offset `origin` of the match key.
  HWY_INLINE Arrays compress_row(std::size_t start, std::size_t origin, Arrays out) {
    const ByteTag tag;
    const auto word = hn::Set(tag, in_ascii_word);
    for (std::size_t offset = 0; offset < row_size; offset += hn::Lanes(tag)) {
      const auto size = hn::Load(tag, sizes() + start + offset);
      const auto size_before = hn::LoadU(tag, sizes() + start + offset - 1);
      const auto has_code = hn::Ne(size, hn::Zero(tag));
      const auto mask = hn::Or(has_code, hn::Eq(size_before, hn::Set(tag, 2)));
      const auto starts = hn::AndNot(hn::TestBit(hn::And(size, size_before), word), has_code);
      out = append_codes(hn::Load(tag, codes_.data() + start + offset), mask, starts, origin,
                         offset, out);
    }
    return out;
  }

  HWY_INLINE bool has_expansion(std::size_t start) {
    const char* const row = reinterpret_cast<const char*>(sizes() + start);
    return bits_equal(row, static_cast<char>(KeyCode::expansion)) != 0;
  }

  /// Replaces `compress_row` for a row in which `has_expansion` is true.
  HWY_NOINLINE Arrays expand_row(const char* text, std::size_t start, std::size_t origin,
                                 KeyCodeTable code_table, Arrays out) {
    for (std::size_t offset = start; offset < start + row_size; ++offset) {
      const auto append = [&](std::uint32_t code, std::size_t size, bool starts) {
        const std::array<std::uint8_t, 2> token_starts{
            static_cast<std::uint8_t>(starts ? origin % row_size + offset - start + 1 : 0)};
        std::memcpy(out.bytes, &code, 2);
        std::memcpy(out.token_starts(), token_starts.data(), 2);
        *out.rows() = static_cast<std::uint8_t>(origin / row_size);
        out.bytes += size;
      };
      const std::uint8_t size = sizes()[offset];
      const std::uint8_t size_before = (sizes() - 1)[offset];
      if (size != KeyCode::expansion) {
        const bool starts = size != 0 && (size & size_before & in_ascii_word) == 0;
        append(codes_[offset], static_cast<std::size_t>(size != 0 || size_before == 2), starts);
        continue;
      }
      unicode::for_each_folded(decode_character(text + offset), [&](char32_t folded) HWY_ATTR {
        const KeyCode code = code_table.get_code(folded);
        append(code.bits, code.size(), true);
      });
    }
    return out;
  }

  /// Returns a mask of the first bytes of the characters that it did not encode.
  HWY_INLINE ByteMask encode_vector(const char* text, std::size_t offset, bool loose) {
    const ByteTag tag;
    const auto bytes = load_bytes(text + offset);
    const auto next = load_bytes(text + offset + 1);
    const auto is_word = are_ascii_words(bytes);
    // E4 B8 to E9 BF start U+4E00 to U+9FFF, which are all Han and fold to themselves.
    const auto lower_bound =
        hn::IfThenElse(hn::Lt(next, hn::Set(tag, 0xB8)), hn::Set(tag, 0xE4), hn::Set(tag, 0xE3));
    const auto is_han =
        hn::And(hn::Lt(lower_bound, bytes), hn::Lt(bytes, hn::Set(tag, loose ? 0 : 0xEA)));
    const auto han = hn::Or(hn::ShiftLeft<6>(bytes), hn::And(next, hn::Set(tag, 0x3F)));
    hn::Store(hn::IfThenElse(is_word, to_ascii_codes(bytes), hn::IfThenElse(is_han, han, next)),
              tag, codes_.data() + offset);
    hn::Store(hn::IfThenElse(is_word, hn::Set(tag, in_ascii_word),
                             hn::IfThenElseZero(is_han, hn::Set(tag, 2))),
              tag, sizes() + offset);
    return hn::AndNot(is_han, hn::Lt(hn::Set(tag, 0xBF), bytes));
  }

  /// The size of each character's code, at the offset of its first byte. Index -1 is valid.
  std::uint8_t* sizes() { return padded_sizes_.data() + row_size; }

  alignas(64) std::array<std::uint8_t, max_size + row_size> codes_;
  alignas(64) std::array<std::uint8_t, max_size + 2 * row_size> padded_sizes_;
  std::array<std::uint32_t, max_size / 2 + 64> leads_;
  std::size_t lead_count_;
};

Arrays append_match_key(const char* text, std::size_t begin, std::size_t end, bool in_word,
                        KeyCodeTable code_table, Arrays out) {
  ChunkEncoder encoder;
  for (std::size_t offset = begin; offset < end;) {
    out = append_ascii_rows(text, offset, end, in_word, out);
    if (offset == end) break;
    const std::size_t size = std::min(end - offset, ChunkEncoder::max_size);
    out = encoder.append(text + offset, size, offset, in_word, code_table, out);
    offset += size;
    in_word = phrases::is_ascii_word_byte(text[offset - 1]);
  }
  return out;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(append_match_key);

phrases::MatchKeyBuffer::Arrays simd::append_match_key(const char* text, std::size_t begin,
                                                       std::size_t end, bool in_word,
                                                       phrases::KeyCodeTable code_table,
                                                       phrases::MatchKeyBuffer::Arrays out) {
  return HWY_DYNAMIC_DISPATCH(append_match_key)(text, begin, end, in_word, code_table, out);
}

}  // namespace millrace
#endif

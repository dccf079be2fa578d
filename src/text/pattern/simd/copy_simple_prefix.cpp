#include "text/pattern/simd/copy_simple_prefix.h"

#include <bit>
#include <cstdint>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/pattern/simd/copy_simple_prefix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Returns a mask of the first bytes of the characters that may need more than ASCII case folding.
/// It omits two frequent ranges that never do: common Han in strict matching, and box drawing.
HWY_INLINE std::uint64_t find_suspect_characters(const char* text, std::size_t size,
                                                 bool is_loose) {
  const auto is_suspect = [&](ByteVector bytes) HWY_ATTR {
    const auto is_han_lead = within(bytes, 0xE4, is_loose ? 0xE3 : 0xE9);
    return hn::Or(hn::AndNot(is_han_lead, within(bytes, 0xC0, 0xFF)),
                  hn::Or(within(bytes, '\v', '\r'), hn::Eq(bytes, hn::Zero(ByteTag()))));
  };
  const std::uint64_t suspects = bits_where(text, is_suspect) & first_bits(size);
  if (suspects == 0) return 0;
  return suspects & ~(bits_equal(text, '\xE2') & bits_within(text + 1, 0x94, 0x97));
}

HWY_INLINE bool is_unchanged(char32_t character, bool is_loose) {
  const unicode::Properties& entry = unicode::get_properties(character);
  if (entry.folded_size != 1 || entry.folded != 0 || entry.attaches ||
      entry.kind == unicode::Kind::line_break || entry.kind == unicode::Kind::barrier) {
    return false;
  }
  return is_loose ? entry.loose == 0 && !entry.is_accent
                  : unicode::to_ascii_punctuation(character) == character;
}

std::size_t copy_simple_prefix(PaddedView text, bool is_loose, char* out) {
  const ByteTag tag;
  for (std::size_t start = 0; start < text.size(); start += 64) {
    const char* const row = text.data() + start;
    std::uint64_t suspects = find_suspect_characters(row, text.size() - start, is_loose);
    for (std::size_t offset = start; offset < start + 64; offset += hn::Lanes(tag)) {
      const ByteVector bytes = load_bytes(text.data() + offset);
      const auto case_bits = hn::IfThenElseZero(within(bytes, 'A', 'Z'), hn::Set(tag, 0x20));
      hn::StoreU(hn::Or(bytes, case_bits), tag, reinterpret_cast<std::uint8_t*>(out + offset));
    }
    for (; suspects != 0; suspects &= suspects - 1) {
      const std::size_t offset = std::countr_zero(suspects);
      if (!is_unchanged(unicode::decode_character(row + offset), is_loose)) return start + offset;
    }
  }
  return text.size();
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(copy_simple_prefix);

std::size_t simd::copy_simple_prefix(PaddedView text, bool is_loose, char* out) {
  return HWY_DYNAMIC_DISPATCH(copy_simple_prefix)(text, is_loose, out);
}

}  // namespace millrace
#endif

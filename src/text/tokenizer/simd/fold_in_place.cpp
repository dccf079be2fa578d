#include "text/tokenizer/simd/fold_in_place.h"

#include <string>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/tokenizer/simd/fold_in_place.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

HWY_INLINE void lower_ascii(const char* text, char* lowered) {
  const ByteTag tag;
  for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + offset);
    const auto case_bits = hn::IfThenElseZero(within(bytes, 'A', 'Z'), hn::Set(tag, 0x20));
    hn::StoreU(hn::Or(bytes, case_bits), tag, reinterpret_cast<std::uint8_t*>(lowered) + offset);
  }
}

/// Returns a mask of the lead bytes of non-ASCII characters, except common Han and lowercase
/// Cyrillic, which case folding does not change.
HWY_INLINE std::uint64_t find_unfolded_leads(const char* text) {
  const std::uint64_t leads = bits_within(text, 0xC0, 0xFF);
  if (leads == 0) return 0;
  return leads & ~(bits_within(text, 0xE4, 0xE9) |
                   (bits_equal(text, '\xD0') & bits_within(text + 1, 0xB0, 0xBF)) |
                   (bits_equal(text, '\xD1') & bits_within(text + 1, 0x80, 0x9F)));
}

/// Returns false if the character at `text` cannot be folded in place. `last_class` is an upper
/// bound on the combining class of the previous character.
HWY_INLINE bool fold_character(const char* text, char* folded, int& last_class) {
  const char* end = text;
  const char32_t character = unicode::next_character(end);
  const unicode::Properties& entry = unicode::get_properties(character);
  const bool may_reorder = entry.attaches && entry.combining_class < last_class;
  if (entry.folded_size != 1 || entry.may_compose || may_reorder) return false;
  if (is_typographic_apostrophe(character)) return false;
  last_class = entry.combining_class;
  if (entry.folded == 0) return true;
  std::string encoded;
  unicode::append_character(character + entry.folded, encoded);
  return std::ssize(encoded) == end - text && encoded.copy(folded, encoded.size()) != 0;
}

std::size_t fold_in_place(PaddedView text, std::size_t start, char* folded) {
  int last_class = 0;
  if (start < text.size()) lower_ascii(text.data() + start, folded + start);
  for (; start < text.size(); start += 64) {
    // Convert one block ahead, because a character may extend into the next 64 bytes.
    if (start + 64 < text.size()) lower_ascii(text.data() + start + 64, folded + start + 64);
    std::uint64_t remaining =
        find_unfolded_leads(text.data() + start) & first_bits(text.size() - start);
    for (; remaining != 0; remaining &= remaining - 1) {
      const std::size_t offset = start + std::countr_zero(remaining);
      if (!fold_character(text.data() + offset, folded + offset, last_class)) return offset;
    }
  }
  return text.size();
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(fold_in_place);

std::size_t simd::fold_in_place(PaddedView text, std::size_t start, char* folded) {
  return HWY_DYNAMIC_DISPATCH(fold_in_place)(text, start, folded);
}

}  // namespace millrace
#endif

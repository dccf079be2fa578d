#include "formats/plain_text/simd/classify_text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/plain_text/simd/classify_text.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Whether an escape starts in `[begin, end)`. Typesetting markup has many a \u without digits.
HWY_NOINLINE bool has_unicode_escape(std::string_view text, std::size_t begin, std::size_t end) {
  constexpr std::size_t digit_count = 4;
  for (std::size_t offset = begin; offset < end; ++offset) {
    if (text[offset] != '\\' || !text.substr(offset).starts_with("\\u")) continue;
    const std::string_view digits = text.substr(offset + 2, digit_count);
    if (digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos) return true;
  }
  return false;
}

simd::TextTraits classify_text(const char* text, std::size_t size) {
  constexpr std::size_t step_size = 128;
  const ByteTag tag;
  const ByteVector backslash = hn::Set(tag, '\\');
  const ByteVector letter = hn::Set(tag, 'u');
  ByteVector all_bits = hn::Zero(tag);
  ByteVector min_bytes = hn::Set(tag, 0xFF);
  bool has_escape = false;
  std::size_t offset = 0;
  for (; offset + step_size < size; offset += step_size) {
    ByteVector min_difference = hn::Set(tag, 0xFF);  // A lane becomes zero at a \u.
    for (std::size_t lane = 0; lane < step_size; lane += hn::Lanes(tag)) {
      const ByteVector bytes = load_bytes(text + offset + lane);
      const ByteVector next_bytes = load_bytes(text + offset + lane + 1);
      all_bits = hn::Or(all_bits, bytes);
      min_bytes = hn::Min(min_bytes, bytes);
      min_difference =
          hn::Min(min_difference, hn::Or(hn::Xor(bytes, backslash), hn::Xor(next_bytes, letter)));
    }
    if (!hn::AllFalse(tag, hn::Eq(min_difference, hn::Zero(tag))) && !has_escape) [[unlikely]] {
      has_escape = has_unicode_escape({text, size}, offset, offset + step_size);
    }
  }
  simd::TextTraits traits{
      .is_ascii = hn::AllTrue(tag, hn::Lt(all_bits, hn::Set(tag, 0x80))),
      .has_unicode_escape = has_escape || has_unicode_escape({text, size}, offset, size),
      .has_nul = !hn::AllFalse(tag, hn::Eq(min_bytes, hn::Zero(tag)))};
  for (; offset < size; ++offset) {
    traits.is_ascii &= static_cast<unsigned char>(text[offset]) < 0x80;
    traits.has_nul |= text[offset] == '\0';
  }
  return traits;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(classify_text);

simd::TextTraits simd::classify_text(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(classify_text)(text.data(), text.size());
}

}  // namespace millrace
#endif

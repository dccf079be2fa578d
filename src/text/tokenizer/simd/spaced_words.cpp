#include "text/tokenizer/simd/spaced_words.h"

#include "base/unicode/code_points.h"
#include "base/unicode/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/tokenizer/simd/spaced_words.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Bit masks of one character class in a 64-byte block: for each byte, its predecessor and its
/// successor.
struct ClassMasks {
  /// Moves to the next block. `following` is that block's mask at a byte offset of 1, which
  /// determines every bit of `current` except bit 0.
  void advance(std::uint64_t following) {
    previous = current >> 63;
    current = following << 1 | next >> 63;
    previous |= current << 1;
    next = following;
  }

  /// Adds `mask` to the class. The first byte of the next block is not classified.
  void add(std::uint64_t mask) {
    previous |= mask << 1;
    current |= mask;
    next |= mask >> 1;
  }

  std::uint64_t get_surrounded() const { return previous & next; }

  std::uint64_t previous = 0;
  std::uint64_t current = 0;
  std::uint64_t next = 0;
};

/// Bit masks of the non-ASCII characters in a 64-byte block.
struct NonAsciiMasks {
  void advance(const char* bytes, std::uint64_t valid_mask, const WordClassTable& word_classes) {
    const std::uint64_t carry = letters >> 63;
    letters = marks = unknown = 0;
    const std::uint64_t high_bytes = bits_within(bytes, 0x80, 0xFF) & valid_mask;
    if (high_bytes == 0) return;
    const std::uint64_t continuations = bits_within(bytes, 0x80, 0xBF) & valid_mask;
    for (std::uint64_t remaining = high_bytes & ~continuations; remaining != 0 && unknown == 0;
         remaining &= remaining - 1) {
      const WordClass kind =
          word_classes(unicode::decode_character(bytes + std::countr_zero(remaining)));
      const std::uint64_t lead = remaining & -remaining;
      if (kind == WordClass::letter) [[likely]] {
        letters |= lead;
      } else if (kind == WordClass::hebrew) {
        letters |= lead;
        has_hebrew = true;
      } else if (kind == WordClass::mark) {
        letters |= lead;
        marks |= lead;
      } else if (kind != WordClass::separator) {
        unknown = lead;
      }
    }
    // The addition propagates a carry through each letter's continuation bytes.
    letters |= continuations & ~(continuations + (letters << 1 | carry));
  }

  std::uint64_t letters = 0;  ///< Includes marks, which is correct after a letter.
  std::uint64_t marks = 0;    ///< Lead bytes only.
  std::uint64_t unknown = 0;  ///< The first character that is not a letter, mark or separator.
  bool has_hebrew = false;    ///< In this block or an earlier one.
};

/// Ends a scan at `stop`, and removes the last word if the text after `stop` could extend it.
HWY_INLINE WordCursor backtrack(const std::uint32_t* first, std::uint32_t* out, std::size_t stop) {
  if ((out - first) % 2 != 0) return {out[-1], out - 1};
  if (out != first && out[-1] + std::size_t{1} == stop) return {out[-2], out - 2};
  return {stop, out};
}

WordCursor scan_spaced_words(PaddedView text, const WordClassTable& word_classes, WordCursor from,
                             const std::uint32_t* output_limit) {
  ClassMasks letters{.next = letter_bits(text.data() + from.position) << 63};
  ClassMasks digits{.next = bits_within(text.data() + from.position, '0', '9') << 63};
  NonAsciiMasks non_ascii;
  std::uint32_t* out = from.out;
  std::uint64_t in_word = 0;
  for (std::size_t offset = from.position; offset < text.size(); offset += 64) {
    if (out >= output_limit) {
      while (offset > out[-1] && is_continuation_byte(text[offset])) --offset;
      return backtrack(from.out, out, offset);
    }
    const char* const bytes = text.data() + offset;
    const std::uint64_t valid_mask = first_bits(text.size() - offset);
    const std::uint64_t next_valid_mask = first_bits(text.size() - offset - 1);
    letters.advance(letter_bits(bytes + 1) & next_valid_mask);
    digits.advance(bits_within(bytes + 1, '0', '9') & next_valid_mask);
    non_ascii.advance(bytes, valid_mask, word_classes);
    letters.add(non_ascii.letters);

    const std::uint64_t underscores = bits_equal(bytes, '_') & valid_mask;
    const std::uint64_t mid_num_let = bits_equal(bytes, '.') | bits_equal(bytes, '\'');
    const std::uint64_t in_numbers = mid_num_let | bits_equal(bytes, ',') | bits_equal(bytes, ';');
    const std::uint64_t word = letters.current | digits.current | underscores |
                               (mid_num_let & letters.get_surrounded()) |
                               (in_numbers & digits.get_surrounded());
    const std::uint64_t boundaries = word ^ (word << 1 | in_word);
    in_word = word >> 63;

    // The scalar scanner also handles a run that starts with two underscores, which alone are not a
    // word; a MidNumLet before an unclassified character; and a quote that may follow Hebrew.
    const std::uint64_t before_next_block =
        (bytes[64] & 0x80) != 0 ? ~first_bits(63) & valid_mask : 0;
    const std::uint64_t quotes =
        non_ascii.has_hebrew ? (bits_equal(bytes, '"') | bits_equal(bytes, '\'')) & valid_mask : 0;
    const std::uint64_t fallback_mask = non_ascii.unknown | (non_ascii.marks & ~letters.previous) |
                                        (underscores & boundaries & ~(letters.next | digits.next)) |
                                        (mid_num_let & before_next_block) |
                                        (quotes & letters.previous);
    if (fallback_mask != 0) {
      const std::size_t fallback_index = std::countr_zero(fallback_mask);
      return backtrack(from.out,
                       append_positions(boundaries & first_bits(fallback_index), offset, out),
                       offset + fallback_index);
    }
    out = append_positions(boundaries, offset, out);
  }
  *out = static_cast<std::uint32_t>(text.size());  // Ends a word that reaches the last bit.
  return {text.size(), out + (out - from.out) % 2};
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(scan_spaced_words);

WordCursor simd::scan_spaced_words(PaddedView text, const WordClassTable& word_classes,
                                   WordCursor from, const std::uint32_t* output_limit) {
  return HWY_DYNAMIC_DISPATCH(scan_spaced_words)(text, word_classes, from, output_limit);
}

}  // namespace millrace
#endif

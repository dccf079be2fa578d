#include "text/tokenizer/unit_scanner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <string>

#include "base/unicode/code_points.h"
#include "base/unicode/utf8.h"
#include "text/tokenizer/embedded_tables.h"
#include "text/tokenizer/simd/spaced_words.h"

namespace millrace {
namespace {

using enum WordClass;

/// States of the word DFA. `only_connectors` and all later states are accepting.
enum State : std::uint8_t {
  rejected,
  start,
  expect_letter,
  expect_digit,
  expect_hebrew,
  only_connectors,
  after_letter,
  after_hebrew,
  after_hebrew_single_quote,
  after_digit,
  after_connector,
  after_hangul,
  after_kana,
  marks_only,
  state_count,
};

/// Rules WB4 to WB13b of UAX #29 as a state machine.
constexpr auto transitions = [] {
  std::array<std::array<State, word_class_count>, state_count> table{};
  const auto add_transition = [&](std::initializer_list<State> from, WordClass input, State to) {
    for (const State state : from) table[state][static_cast<std::size_t>(input)] = to;
  };
  for (const State state :
       {start, only_connectors, after_letter, after_hebrew, after_digit, after_connector}) {
    add_transition({state}, letter, after_letter);
    add_transition({state}, hebrew, after_hebrew);
    add_transition({state}, digit, after_digit);
    add_transition({state}, extend_num_let, after_connector);
    add_transition({state}, unspaced_letter, after_letter);
  }
  add_transition({start, only_connectors}, extend_num_let, only_connectors);
  add_transition({start, only_connectors, after_connector, after_kana}, kana, after_kana);
  add_transition({after_kana}, extend_num_let, after_connector);

  for (const WordClass mid_class : {mid_letter, mid_num_let, single_quote}) {
    add_transition({after_letter, after_hebrew}, mid_class, expect_letter);
  }
  add_transition({after_hebrew}, single_quote, after_hebrew_single_quote);
  add_transition({after_hebrew}, double_quote, expect_hebrew);
  add_transition({expect_letter, after_hebrew_single_quote}, letter, after_letter);
  add_transition({expect_letter, after_hebrew_single_quote, expect_hebrew}, hebrew, after_hebrew);
  add_transition({expect_letter, after_hebrew_single_quote}, unspaced_letter, after_letter);

  for (const WordClass mid_class : {mid_num, mid_num_let, single_quote}) {
    add_transition({after_digit}, mid_class, expect_digit);
  }
  add_transition({expect_digit}, digit, after_digit);

  for (int state = expect_letter; state < state_count; ++state) {
    add_transition({static_cast<State>(state)}, mark, static_cast<State>(state));
  }
  add_transition({start, after_hangul}, hangul, after_hangul);
  add_transition({after_hangul}, mark, marks_only);
  add_transition({start}, han, marks_only);
  return table;
}();

/// Returns whether `current` is outside every word when it follows `previous`.
bool is_definite_separator(WordClass previous, WordClass current) {
  const bool in_number = previous == digit || previous == mark;
  const bool in_word =
      previous == letter || previous == hebrew || previous == unspaced_letter || previous == mark;
  switch (current) {
    case separator:
      return true;
    case mid_num:
      return !in_number;
    case mid_letter:
      return !in_word;
    case mid_num_let:
    case single_quote:
      return !in_number && !in_word;
    case double_quote:
      return previous != hebrew && previous != mark;
    default:
      return false;
  }
}

/// Returns whether the next 24 bytes are all below 0xE3, the first lead byte of East Asian scripts.
bool is_below_east_asian_range(const char* text) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  std::array<std::uint64_t, 3> groups{};
  std::memcpy(groups.data(), text, sizeof groups);
  std::uint64_t high = 0;
  for (const std::uint64_t bytes : groups) high |= bytes & ((bytes & 0x7F * ones) + 0x1D * ones);
  return (high & 0x80 * ones) == 0;
}

/// A scalar scanner that alternates with the SIMD kernel, which is faster but handles only the most
/// common word classes.
class UnitScanner {
 public:
  UnitScanner(PaddedView text, WordCursor from, const std::uint32_t* output_limit)
      : text_(text), cursor_(from), output_limit_(output_limit) {}

  UnitScanResult scan() {
    const std::uint32_t* const first = cursor_.out;
    while (can_continue()) {
      if (use_simd_kernel_ && is_below_east_asian_range(text_.data() + cursor_.position)) {
        cursor_ = simd::scan_spaced_words(text_, word_classes_, cursor_, output_limit_);
        if (!can_continue()) break;
      }
      if (!scan_common_han()) scan_word();
    }
    return {static_cast<std::size_t>(cursor_.out - first) / 2, cursor_.position, has_han_,
            has_unspaced_};
  }

 private:
  bool can_continue() const {
    return cursor_.position < text_.size() && cursor_.out < output_limit_;
  }

  /// Fast path for runs of common Han characters without marks, and a separator after each run.
  /// Returns whether the cursor advanced.
  bool scan_common_han() {
    const char* const text = text_.data();
    const std::size_t size = text_.size();
    const auto is_common_han = [&](std::size_t offset) {
      std::uint16_t bytes = 0;
      std::memcpy(&bytes, text + offset, sizeof bytes);
      return static_cast<std::uint16_t>(std::byteswap(bytes) - 0xE4B8) < 0xEA00 - 0xE4B8;
    };
    auto [offset, out] = cursor_;
    const auto emit_character = [&] {
      *out++ = static_cast<std::uint32_t>(offset);
      *out++ = static_cast<std::uint32_t>(offset += 3);
    };
    while (offset < size && is_common_han(offset)) {
      while (offset + 3 < size && out < output_limit_ && is_common_han(offset + 3))
        emit_character();
      if (offset + 3 >= size || out >= output_limit_) break;
      const char* pointer = text + offset + 3;
      const WordClass following = word_classes_(unicode::next_character(pointer));
      if (following == mark) break;
      emit_character();
      if (following == separator) offset = std::min<std::size_t>(pointer - text, size);
    }
    if (offset == cursor_.position) return false;
    cursor_ = {offset, out};
    has_han_ = use_simd_kernel_ = true;
    return true;
  }

  /// Emits the longest word at the cursor, or skips the non-word text there.
  void scan_word() {
    const char* pointer = text_.data() + cursor_.position;
    const char* const text_end = text_.data() + text_.size();
    const WordClass leading = word_classes_(unicode::next_character(pointer));
    has_han_ |= leading == han;
    State state = transitions[start][static_cast<std::size_t>(leading)];
    State accepted = rejected;
    const char* end = pointer;
    for (WordClass last = leading; state != rejected;) {
      has_unspaced_ |= is_unspaced(last);
      if (state >= only_connectors) {
        accepted = state;
        end = pointer;
      }
      if (pointer >= text_end) break;
      last = word_classes_(unicode::next_character(pointer));
      state = transitions[state][static_cast<std::size_t>(last)];
    }
    if (accepted != rejected) use_simd_kernel_ = leading != unspaced_letter;
    cursor_.out[0] = static_cast<std::uint32_t>(cursor_.position);
    cursor_.position = std::min(end, text_end) - text_.data();
    cursor_.out[1] = static_cast<std::uint32_t>(cursor_.position);
    cursor_.out += accepted > only_connectors ? 2 : 0;
  }

  WordClassTable word_classes_;
  PaddedView text_;
  WordCursor cursor_;
  const std::uint32_t* output_limit_;
  bool has_han_ = false;
  bool has_unspaced_ = false;
  bool use_simd_kernel_ = true;
};

/// Removes the last character of a non-empty `text` and returns its class. An incomplete UTF-8
/// sequence has the class `mark`.
WordClass pop_character(std::string_view& text, const WordClassTable& word_classes) {
  std::size_t offset = text.size() - 1;
  while (offset > 0 && is_continuation_byte(text[offset])) --offset;
  const int code_point = decode_first_character(text.substr(offset)).code_point;
  text = text.substr(0, offset);
  return code_point < 0 ? mark : word_classes(code_point);
}

}  // namespace

UnitScanResult scan_units(PaddedView text, std::size_t position, std::uint32_t* token_offsets,
                          std::size_t requested_count) {
  return UnitScanner(text, {position, token_offsets}, token_offsets + 2 * requested_count).scan();
}

WordUnits::WordUnits(std::string_view word) {
  const std::string padded = std::string(word).append(PaddedView::padding, '\0');
  result_ = scan_units({padded.data(), word.size()}, 0, token_offsets_.data(),
                       Dictionary::max_word_length + 1);
}

std::size_t WordUnits::find_first_gap() const {
  std::size_t end = 0;
  for (std::size_t unit = 0; unit < result_.count && token_offsets_[2 * unit] == end; ++unit)
    end = token_offsets_[2 * unit + 1];
  return end;
}

std::size_t find_last_safe_boundary(std::string_view text) {
  const WordClassTable word_classes;
  WordClass following = mark;
  std::size_t following_end = 0;
  while (!text.empty()) {
    const std::size_t end = text.size();
    const WordClass current = pop_character(text, word_classes);
    if (is_definite_separator(current, following)) return following_end;
    following = current;
    following_end = end;
  }
  return following == separator ? following_end : 0;
}

std::string_view get_trailing_han(std::string_view text, std::size_t max_count) {
  const WordClassTable word_classes;
  std::size_t first = text.size();
  for (std::string_view rest = text; max_count > 0 && !rest.empty(); --max_count) {
    if (pop_character(rest, word_classes) != han) break;
    first = rest.size();
  }
  return text.substr(first);
}

}  // namespace millrace

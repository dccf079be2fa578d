// Extends RE2's \b, which knows only ASCII, to the boundaries that terms have.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/pattern/regex.h"
#include "text/pattern/syntax_tree.h"

namespace millrace::patterns {

/// Removes each \b next to a character of an unspaced script, also in only some branches of an
/// alternation. Such a character needs no boundary, so `\b(蓝莓|zorp)\b` matches in 吃蓝莓了.
void remove_unspaced_word_boundaries(Node& node);

/// A span of folded text in the form that `format_regex` requires for word assertions.
class EnclosedWords {
 public:
  /// Copies `span` of `source`, and one character on each side, if `is_enabled` and they need
  /// a change. Otherwise `text()` is `source`.
  EnclosedWords(std::string_view source, Span span, bool is_enabled);

  EnclosedWords(const EnclosedWords&) = delete;
  EnclosedWords& operator=(const EnclosedWords&) = delete;

  std::string_view text() const { return text_; }
  Span span() const { return span_; }

  /// Returns whether `offset` in `text()` follows a `word_prefix`, where no match may start.
  bool is_inside_character(std::size_t offset) const {
    return offset != 0 && text_[offset - 1] == word_prefix;
  }

  std::size_t to_source(std::size_t offset) const;

 private:
  std::string copy_;
  std::string_view text_;
  Span span_;
  std::size_t source_begin_ = 0;
  std::vector<std::size_t> prefix_offsets_;
};

}  // namespace millrace::patterns

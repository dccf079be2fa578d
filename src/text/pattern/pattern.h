#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "text/matcher/memory_account.h"
#include "text/pattern/regex.h"
#include "text/pattern/syntax_tree.h"

namespace millrace::patterns {

/// One compiled pattern. It is thread-safe, and every `text` that it takes is folded.
class Pattern {
 public:
  /// Returns false to end the search.
  using MatchCallback = std::function<bool(Span match)>;

  /// RE2 gets at least `min_memory` bytes, and more if the program needs them. Throws Error(input)
  /// if the program is too large.
  Pattern(const Node& root, std::size_t min_memory, phrases::MemoryAccount& memory);

  std::size_t max_size() const { return max_size_; }

  /// Return the limit, between `offset` and `limit`, of the adjacent bytes that a match can
  /// contain.
  std::size_t extend_backward(std::string_view text, std::size_t offset, std::size_t limit) const;
  std::size_t extend_forward(std::string_view text, std::size_t offset, std::size_t limit) const;

  /// Calls `on_match` with the leftmost non-overlapping matches in `span` that contain no part of a
  /// blank line.
  void find_matches(std::string_view text, Span span, const MatchCallback& on_match) const;

  bool matches_whole(std::string_view text, Span span) const;

  /// Returns the lowest offset in `starts` from which the text up to `end` is a prefix of a match.
  std::optional<std::size_t> find_partial_match(std::string_view text, Span starts,
                                                std::size_t end) const;

 private:
  std::size_t find_paragraph_end(std::string_view text, Span span) const;
  bool find_in_paragraph(std::string_view text, Span span, const MatchCallback& on_match) const;

  std::size_t max_size_;
  std::array<bool, 256> alphabet_{};
  bool has_word_assertion_;
  std::size_t regex_memory_;
  Regex regex_;

  // Few texts need this expression, so it is compiled on demand.
  std::string partial_match_expression_;
  mutable std::once_flag partial_match_once_;
  mutable std::optional<Regex> partial_match_regex_;
};

}  // namespace millrace::patterns

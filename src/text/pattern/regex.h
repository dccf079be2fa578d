#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}  // namespace re2

namespace millrace::patterns {

/// A half-open range of byte offsets.
struct Span {
  std::size_t begin;
  std::size_t end;
};

/// A thread-safe RE2 object.
class Regex {
 public:
  /// `max_memory` bounds the bytes of the program and of its DFA caches. Throws Error(input) for a
  /// syntax error in `expression`.
  Regex(std::string_view expression, std::size_t max_memory);

  /// Returns the `max_memory` that the program and its DFAs need, or a lower bound above the
  /// current one if the program alone exceeds that.
  std::size_t get_required_memory() const;

  /// Returns the leftmost match within `span` of `text`. Assertions see the text around `span`.
  std::optional<Span> find(std::string_view text, Span span) const;

  bool matches_whole(std::string_view text, Span span) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace millrace::patterns

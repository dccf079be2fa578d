#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode/characters.h"

namespace millrace::phrases {

/// One character of folded text.
struct Symbol {
  const char* begin;  ///< The source range in the original text, which symbols may share.
  const char* end;
  char32_t folded;
  unicode::Kind kind;  ///< `barrier` also marks an end of the text or of a blank line.
  unicode::Kind original_kind;
  bool is_accent;
};

/// Thrown when a FoldedWindow is read further than Phrases::reach from its anchor.
struct MatchTooLongError : std::exception {
  explicit MatchTooLongError(const char* window_anchor) : anchor(window_anchor) {}
  const char* anchor;
};

/// The folded text on both sides of an anchor, computed lazily. It omits invisible characters, and
/// has one symbol for CRLF.
class FoldedWindow {
 public:
  /// Makes symbol 0 the character at `anchor`, or the one to which it attaches. Cached symbols are
  /// kept while `anchor` advances within one cluster. Returns the index of the first symbol whose
  /// source range ends after `anchor`.
  int open(std::string_view text, const char* anchor);

  /// Must be called when the text changes.
  void close() { anchor_ = nullptr; }

  /// Negative indexes precede the anchor. The result is valid until the next call.
  const Symbol& get_symbol(int index) {
    Side& side = index >= 0 ? forward_ : backward_;
    const auto distance = static_cast<std::size_t>(index >= 0 ? index : ~index);
    while (distance >= side.symbols.size()) index >= 0 ? extend_forward() : extend_backward();
    return side.symbols[distance];
  }

 private:
  struct Side {
    void restart(const char* cursor);
    void mark_blank_lines(std::size_t first);

    std::vector<Symbol> symbols;
    const char* frontier = nullptr;
    bool after_line_break = false;
  };

  void extend_forward();
  void extend_backward();
  const char* find_cluster_start(const char* cursor) const;
  void append_cluster(const char* begin, const char* end, std::vector<Symbol>& out);
  void compose(std::size_t first, std::vector<Symbol>& out);

  std::string_view text_;
  const char* anchor_ = nullptr;
  std::string_view anchor_cluster_;  ///< Empty until the cluster has been folded.
  Side forward_;
  Side backward_;
  std::string composed_;
  std::string uncomposed_;
};

}  // namespace millrace::phrases

#include "text/matcher/folded_window.h"

#include <algorithm>

#include <millrace/phrases.h>

#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"

// Text is folded one cluster at a time: a character and all characters that attach to it.
namespace millrace::phrases {
namespace {

using unicode::Kind;

constexpr auto signed_reach = static_cast<std::ptrdiff_t>(Phrases::reach);

/// No character attaches to a line break, so a blank line lies entirely on one side of the anchor.
bool attaches(const char* cursor) {
  return unicode::get_properties(unicode::decode_character(cursor)).attaches &&
         unicode::get_properties(unicode::previous_character(cursor)).kind != Kind::line_break;
}

Symbol make_symbol(char32_t folded, const char* begin, const char* end, Kind original_kind) {
  const unicode::Properties& properties = unicode::get_properties(folded);
  return {begin, end, folded, properties.kind, original_kind, properties.is_accent};
}

/// Applies the mappings that follow NFKC_Casefold to the cluster that starts at `symbols[first]`.
void normalize_symbols(std::size_t first, std::vector<Symbol>& symbols) {
  std::size_t size = first;
  for (std::size_t index = first; index < symbols.size(); ++index) {
    Symbol& symbol = symbols[index];
    if (size > first && unicode::is_redundant_dot(symbols[size - 1].folded, symbol.folded)) {
      symbols[size - 1].end = symbol.end;
      continue;
    }
    symbol.folded = unicode::to_ascii_punctuation(symbol.folded);
    if (size++ != index) symbols[size - 1] = symbol;
  }
  symbols.resize(size);
}

Symbol make_barrier(const char* cursor) {
  return make_symbol(0, cursor, cursor, Kind::barrier);
}

}  // namespace

void FoldedWindow::Side::restart(const char* cursor) {
  symbols.clear();
  frontier = cursor;
  after_line_break = false;
}

void FoldedWindow::Side::mark_blank_lines(std::size_t first) {
  for (std::size_t index = first; index < symbols.size(); ++index) {
    Kind& kind = symbols[index].kind;
    if (kind == Kind::space) continue;
    const bool is_line_break = kind == Kind::line_break;
    if (is_line_break && after_line_break) kind = Kind::barrier;
    after_line_break = is_line_break;
  }
}

int FoldedWindow::open(std::string_view text, const char* anchor) {
  if (anchor != anchor_) {
    const bool is_cached = anchor_ != nullptr && anchor > anchor_ &&
                           anchor < anchor_cluster_.end() &&
                           anchor - anchor_cluster_.begin() <= signed_reach;
    text_ = text;
    anchor_ = anchor;
    if (!is_cached) {
      const char* const cluster_start = find_cluster_start(anchor);
      anchor_cluster_ = {cluster_start, cluster_start};
      forward_.restart(anchor_cluster_.data());
    }
    backward_.restart(anchor_cluster_.data());
  }
  get_symbol(0);
  const auto first = std::ranges::upper_bound(forward_.symbols, anchor, {}, &Symbol::end);
  return static_cast<int>(first - forward_.symbols.begin());
}

void FoldedWindow::extend_forward() {
  const char* const text_end = text_.data() + text_.size();
  const char* const begin = forward_.frontier;
  if (begin == text_end) return forward_.symbols.push_back(make_barrier(begin));
  const char* end = begin;
  do {
    if (end - anchor_ >= signed_reach) throw MatchTooLongError(anchor_);
    unicode::next_character(end);
  } while (end != text_end && attaches(end));
  if (anchor_cluster_.empty()) anchor_cluster_ = {begin, end};
  const std::size_t first = forward_.symbols.size();
  append_cluster(begin, end, forward_.symbols);
  forward_.mark_blank_lines(first);
  forward_.frontier = end;
}

void FoldedWindow::extend_backward() {
  const char* const end = backward_.frontier;
  if (end == text_.data()) return backward_.symbols.push_back(make_barrier(end));
  const char* begin = end;
  unicode::previous_character(begin);
  begin = find_cluster_start(begin);
  const std::size_t first = backward_.symbols.size();
  append_cluster(begin, end, backward_.symbols);
  std::reverse(backward_.symbols.begin() + static_cast<std::ptrdiff_t>(first),
               backward_.symbols.end());
  backward_.mark_blank_lines(first);
  backward_.frontier = begin;
}

const char* FoldedWindow::find_cluster_start(const char* cursor) const {
  for (;; unicode::previous_character(cursor)) {
    if (anchor_ - cursor > signed_reach) throw MatchTooLongError(anchor_);
    if (cursor == text_.data() || !attaches(cursor)) return cursor;
  }
}

void FoldedWindow::append_cluster(const char* begin, const char* end, std::vector<Symbol>& out) {
  if (*begin == '\n' && begin != text_.data() && begin[-1] == '\r') ++begin;
  const std::size_t first = out.size();
  for (const char* cursor = begin; cursor != end;) {
    const char* const start = cursor;
    const char32_t character = unicode::next_character(cursor);
    const Kind kind = unicode::get_properties(character).kind;
    unicode::for_each_folded(character, [&](char32_t folded) {
      out.push_back(make_symbol(folded, start, cursor, kind));
    });
  }
  if (out.size() > first && out[first].begin != out.back().begin) compose(first, out);
  normalize_symbols(first, out);
}

/// If folding the cluster as a whole differs from folding each character, replaces its symbols with
/// the result. Each new symbol has the whole cluster as its source range.
void FoldedWindow::compose(std::size_t first, std::vector<Symbol>& out) {
  const char* const begin = out[first].begin;
  const char* const end = out.back().end;
  composed_.clear();
  unicode::append_folded({begin, end}, composed_);
  uncomposed_.clear();
  for (std::size_t i = first; i < out.size(); ++i) {
    unicode::append_character(out[i].folded, uncomposed_);
  }
  if (composed_ == uncomposed_) return;

  const Kind first_kind = out[first].original_kind;
  out.resize(first);
  for (const char* cursor = composed_.data(); cursor != composed_.data() + composed_.size();) {
    const char32_t folded = unicode::next_character(cursor);
    const Kind kind = out.size() == first ? first_kind : unicode::get_properties(folded).kind;
    out.push_back(make_symbol(folded, begin, end, kind));
  }
}

}  // namespace millrace::phrases

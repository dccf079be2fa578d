#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <millrace/phrases.h>
#include <unicode/normalizer2.h>

#include "base/unicode/characters.h"

namespace millrace::test {

/// A reference implementation of docs/matching.md, which backtracks for every phrase at every
/// position of a text folded by ICU. It omits emoji sequences, which have their own tests.
class NaiveMatcher {
 public:
  NaiveMatcher(const std::string& text, bool loose) : text_(fold(text)), loose_(loose) {}

  /// Requires distinct `terms`.
  std::vector<Hit> find_hits(const std::vector<std::string>& terms,
                             const std::vector<std::string>& allowed) const {
    std::vector<Hit> allowed_hits;
    for (const std::string& phrase : allowed) {
      collect_matches(phrase, 0, {}, allowed_hits);
      if (loose_) collect_matches(phrase, 0, {.letters = true}, allowed_hits);
    }
    std::vector<Hit> found;
    for (std::uint32_t term = 0; term < terms.size(); ++term) {
      std::vector<Hit> all;
      collect_matches(terms[term], term, {}, all);
      if (loose_) collect_matches(terms[term], term, {.letters = true, .gaps = true}, all);
      std::map<std::size_t, Hit> by_start;
      for (const Hit& hit : all) by_start.emplace(hit.begin, hit);
      for (const auto& entry : by_start) {
        const Hit& hit = entry.second;
        const auto covers = [&](const Hit& e) { return e.begin <= hit.begin && hit.end <= e.end; };
        if (std::ranges::none_of(allowed_hits, covers)) found.push_back(hit);
      }
    }
    std::ranges::sort(found, {}, [](const Hit& h) { return std::tie(h.begin, h.end, h.term); });
    return found;
  }

  /// Returns `phrase` folded and trimmed, with one space for each run of white space.
  static std::u32string fold_phrase(const std::string& phrase) {
    std::u32string out;
    for (const Unit& unit : fold(phrase)) {
      if (!is_white_space(unit.folded)) {
        out += unit.folded;
      } else if (!out.empty() && out.back() != ' ') {
        out += ' ';
      }
    }
    if (out.ends_with(' ')) out.pop_back();
    return out;
  }

 private:
  using Kind = unicode::Kind;

  struct Unit {
    char32_t folded;
    char32_t original;
    std::size_t begin;
    std::size_t end;
  };

  struct Rules {
    bool letters = false;
    bool gaps = false;
  };

  static Kind kind(char32_t c) { return unicode::get_properties(c).kind; }
  static bool is_white_space(char32_t c) {
    return kind(c) == Kind::space || kind(c) == Kind::line_break;
  }

  static std::u32string fold_by_icu(const std::string& text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeString folded = icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(
        icu::UnicodeString::fromUTF8(text), status);
    std::u32string out;
    for (int index = 0; index < folded.length(); index = folded.moveIndex32(index, 1)) {
      out += static_cast<char32_t>(folded.char32At(index));
    }
    return out;
  }

  static std::vector<Unit> fold(const std::string& text) {
    std::vector<Unit> units;
    std::size_t cluster = 0;
    for (std::size_t index = 0; index < text.size();) {
      const std::size_t begin = index;
      UChar32 c = 0;
      U8_NEXT_UNSAFE(text, index, c);
      const bool starts_line = !units.empty() && kind(units.back().folded) == Kind::line_break;
      if (starts_line || !unicode::get_properties(c).attaches) {
        compose(text, cluster, units);
        cluster = units.size();
      }
      if (c == '\n' && begin > 0 && text[begin - 1] == '\r') continue;
      for (const char32_t folded : fold_by_icu(text.substr(begin, index - begin))) {
        units.push_back({folded, static_cast<char32_t>(c), begin, index});
      }
    }
    compose(text, cluster, units);
    std::vector<Unit> normalized;
    for (Unit unit : units) {
      if (std::u32string_view(U"‘’\u02BC").contains(unit.folded)) unit.folded = '\'';
      if (std::u32string_view(U"“”«»").contains(unit.folded)) unit.folded = '"';
      if (std::u32string_view(U"\u2010\u2013\u2014").contains(unit.folded)) unit.folded = '-';
      if (unit.folded == 0x0307 && !normalized.empty() && normalized.back().folded == 'i') {
        normalized.back().end = unit.end;
      } else {
        normalized.push_back(unit);
      }
    }
    return normalized;
  }

  static void compose(const std::string& text, std::size_t first, std::vector<Unit>& units) {
    if (first == units.size()) return;
    const Unit head = units[first];
    const std::size_t end = units.back().end;
    const std::u32string composed = fold_by_icu(text.substr(head.begin, end - head.begin));
    std::u32string uncomposed;
    for (std::size_t i = first; i < units.size(); ++i) uncomposed += units[i].folded;
    if (composed == uncomposed) return;
    units.resize(first);
    for (const char32_t c : composed) {
      units.push_back({c, units.size() == first ? head.original : c, head.begin, end});
    }
  }

  /// One phrase and the text, both without accents if the rules ignore them.
  struct Attempt {
    std::u32string phrase;
    std::vector<Unit> text;
    Rules rules;
    bool ends_word;

    bool matches_character(std::size_t index, char32_t expected) const {
      if (index >= text.size()) return false;
      const char32_t c = text[index].folded;
      return rules.letters ? unicode::fold_loose(c) == unicode::fold_loose(expected)
                           : c == expected;
    }

    bool is_word_neighbour(std::size_t neighbour, std::size_t edge) const {
      if (neighbour >= text.size()) return false;
      const Unit& unit = text[neighbour];
      return kind(unit.begin == text[edge].begin ? unit.folded : unit.original) == Kind::word;
    }

    /// Returns the nearest last unit, given that unit `index` matched `phrase[matched_count - 1]`.
    std::optional<std::size_t> find_end(std::size_t matched_count, std::size_t index) const {
      if (matched_count == phrase.size()) {
        return ends_word && is_word_neighbour(index + 1, index) ? std::nullopt
                                                                : std::optional(index);
      }
      std::optional<std::size_t> best;
      const auto try_continuation = [&](std::size_t from) {
        const auto last = find_end(matched_count + 1, from);
        if (last && (!best || *last < *best)) best = last;
      };
      const char32_t expected = phrase[matched_count];
      std::size_t next = index + 1;
      bool has_line_break = false;
      for (; next < text.size() && is_white_space(text[next].folded); ++next) {
        has_line_break |= kind(text[next].folded) == Kind::line_break;
      }
      const bool in_han =
          kind(phrase[matched_count - 1]) == Kind::han && kind(expected) == Kind::han;
      if (in_han && has_line_break && matches_character(next, expected)) try_continuation(next);

      int skipped = 0;
      for (next = index + 1; next < text.size() && skipped <= 3; ++next) {
        if (expected != ' ' && matches_character(next, expected)) try_continuation(next);
        for (std::size_t i = next;
             expected == ' ' && i < text.size() && is_white_space(text[i].folded);) {
          try_continuation(i++);
        }
        const char32_t c = text[next].folded;
        if (!rules.gaps || (kind(c) != Kind::symbol && !is_white_space(c))) break;
        skipped += static_cast<int>(next == index + 1 || text[next].begin != text[next - 1].begin);
      }
      return best;
    }
  };

  void collect_matches(const std::string& original_text, std::uint32_t term, Rules rules,
                       std::vector<Hit>& out) const {
    const std::u32string phrase = fold_phrase(original_text);
    const auto is_dropped = [&](char32_t c) {
      return rules.letters && unicode::get_properties(c).is_accent;
    };
    Attempt attempt{phrase, {}, rules, kind(phrase.back()) == Kind::word};
    std::erase_if(attempt.phrase, is_dropped);
    bool after_line_break = false;
    for (Unit unit : text_) {
      const Kind original_kind = kind(unit.folded);
      if (original_kind == Kind::line_break && after_line_break) unit.folded = 0;
      if (original_kind != Kind::space) after_line_break = original_kind == Kind::line_break;
      if (!is_dropped(unit.folded)) {
        attempt.text.push_back(unit);
      } else if (!attempt.text.empty()) {
        attempt.text.back().end = unit.end;
      }
    }
    for (std::size_t index = 0; index < attempt.text.size(); ++index) {
      if (!attempt.matches_character(index, attempt.phrase[0])) continue;
      if (kind(phrase[0]) == Kind::word && attempt.is_word_neighbour(index - 1, index)) continue;
      if (const auto last = attempt.find_end(1, index)) {
        out.push_back({attempt.text[index].begin, attempt.text[*last].end, term, rules.letters});
      }
    }
  }

  std::vector<Unit> text_;
  bool loose_;
};

}  // namespace millrace::test

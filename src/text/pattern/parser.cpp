#include "text/pattern/parser.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/utf8.h"
#include "text/pattern/character_class.h"
#include "text/pattern/regex.h"
#include "text/pattern/word_boundaries.h"
#include "text/word_list/string_utils.h"

namespace millrace::patterns {
namespace {

constexpr int max_group_depth = 100;

/// Collects the items of a concatenation. Consecutive literal characters are folded together,
/// because they may compose.
class ConcatenationBuilder {
 public:
  explicit ConcatenationBuilder(Phrases::Matching matching) : matching_(matching) {}

  void add_literal(char32_t character) { literal_ += character; }

  void add_node(Node node) {
    flush_literal();
    items_.push_back(std::move(node));
  }

  /// Makes the last item the child of `repetition`.
  void repeat_last(Node repetition) {
    if (!literal_.empty()) {
      const char32_t last = literal_.back();
      literal_.pop_back();
      if (repetition.max_count != 0 && composes_with_literal(last)) {
        return add_composed(last, repetition.min_count == 0);
      }
      add_node(make_literal_node({&last, 1}, matching_));
    }
    repetition.children.push_back(std::move(items_.back()));
    items_.back() = std::move(repetition);
  }

  Node build() && {
    flush_literal();
    Node concatenation;
    for (Node& item : items_) {
      if (item.type != Node::Type::concatenation) {
        concatenation.children.push_back(std::move(item));
        continue;
      }
      for (Node& child : item.children) concatenation.children.push_back(std::move(child));
    }
    return concatenation;
  }

 private:
  bool composes_with_literal(char32_t mark) const {
    const unicode::Properties& properties = unicode::get_properties(mark);
    return !literal_.empty() && properties.attaches && properties.folded_size != 0 &&
           make_literal_node(std::u32string{literal_.back(), mark}, matching_).children.size() == 1;
  }

  /// Folded text has `mark` only as part of the preceding letter, so it cannot repeat on its own.
  void add_composed(char32_t mark, bool is_optional) {
    const char32_t base = literal_.back();
    literal_.pop_back();
    Node alternation{.type = Node::Type::alternation};
    alternation.children.push_back(make_literal_node(std::u32string{base, mark}, matching_));
    if (is_optional) alternation.children.push_back(make_literal_node({&base, 1}, matching_));
    add_node(std::move(alternation));
  }

  void flush_literal() {
    if (!literal_.empty()) items_.push_back(make_literal_node(literal_, matching_));
    literal_.clear();
  }

  Phrases::Matching matching_;
  std::u32string literal_;
  std::vector<Node> items_;
};

/// A recursive-descent parser of a pattern that RE2 has accepted.
class Parser {
 public:
  /// The flags `i` and `m` are always in effect.
  struct Flags {
    bool dot_matches_line_break = false;
    bool is_lazy_by_default = false;
  };

  Parser(std::string_view pattern, Phrases::Matching matching)
      : rest_(pattern), matching_(matching) {}

  /// Parses up to and including the parenthesis that closes the current group.
  Node parse_alternation(Flags flags, int depth) {
    if (depth > max_group_depth) throw_too_deep();
    Node alternation{.type = Node::Type::alternation};
    do {
      ConcatenationBuilder items(matching_);
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') parse_item(items, flags, depth);
      alternation.children.push_back(std::move(items).build());
    } while (consume("|"));
    consume(")");
    if (alternation.children.size() == 1) return std::move(alternation.children[0]);
    return alternation;
  }

 private:
  bool consume(std::string_view prefix) { return consume_prefix(rest_, prefix); }

  /// Returns the text before `terminator`, or all that remains, and consumes both.
  std::string_view consume_until(std::string_view terminator) {
    const std::string_view text = rest_.substr(0, rest_.find(terminator));
    rest_.remove_prefix(text.size());
    consume(terminator);
    return text;
  }

  std::optional<std::uint32_t> consume_number(int base, std::size_t max_digit_count) {
    std::uint32_t value = 0;
    const std::string_view digits = rest_.substr(0, max_digit_count);
    const char* const end =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr;
    rest_.remove_prefix(end - digits.data());
    return end == digits.data() ? std::nullopt : std::optional(value);
  }

  [[noreturn]] static void throw_too_deep() {
    fail(Error::Kind::input, "the pattern nests more than {} groups or repetitions; simplify it",
         max_group_depth);
  }

  void parse_item(ConcatenationBuilder& items, Flags& flags, int depth) {
    if (std::optional<Node> repetition = parse_quantifier()) {
      // RE2 lets a quantifier follow another if an empty item, such as (?i), separates them.
      if (std::exchange(is_last_item_repeated_, true) &&
          ++stacked_quantifier_count_ > max_group_depth) {
        throw_too_deep();
      }
      repetition->is_lazy = consume("?") != flags.is_lazy_by_default;
      return items.repeat_last(std::move(*repetition));
    }
    if (consume("(")) return parse_group(items, flags, depth);
    if (consume("\\Q")) {
      for (std::string_view text = consume_until("\\E"); !text.empty();) {
        is_last_item_repeated_ = false;
        items.add_literal(consume_character(text));
      }
      return;
    }
    is_last_item_repeated_ = false;
    if (consume("^")) return items.add_node({.type = Node::Type::line_start});
    if (consume("$")) return items.add_node({.type = Node::Type::line_end});
    if (consume("\\b")) return items.add_node({.type = Node::Type::word_boundary});
    if (consume("\\B")) return items.add_node({.type = Node::Type::not_word_boundary});
    if (const auto escape = consume_any_prefix(rest_, {"\\A", "\\z", "\\C"}); !escape.empty()) {
      fail(Error::Kind::input, "a pattern cannot contain {}; write {} instead", escape,
           escape == "\\A"   ? "^"
           : escape == "\\z" ? "$"
                             : "a dot");
    }
    if (consume("[")) return items.add_node(parse_bracket_class());
    CharacterClass characters(matching_);
    if (consume(".")) {
      if (!flags.dot_matches_line_break) characters.add_range('\n', '\n');
      return items.add_node(std::move(characters).build(true));
    }
    if (parse_class_escape(characters)) return items.add_node(std::move(characters).build(false));
    items.add_literal(parse_character());
  }

  /// A brace that starts no valid count is a literal.
  std::optional<Node> parse_quantifier() {
    const auto make_node = [](std::size_t min_count, std::size_t max_count) {
      return Node{.type = Node::Type::repetition, .min_count = min_count, .max_count = max_count};
    };
    if (consume("*")) return make_node(0, unbounded);
    if (consume("+")) return make_node(1, unbounded);
    if (consume("?")) return make_node(0, 1);
    const auto consume_count = [&]() -> std::optional<std::size_t> {
      constexpr std::size_t max_digit_count = 9;
      return consume("0") ? 0 : consume_number(10, max_digit_count);
    };
    const std::string_view start = rest_;
    if (const auto min_count = consume("{") ? consume_count() : std::nullopt) {
      const std::size_t max_count = consume(",") ? consume_count().value_or(unbounded) : *min_count;
      if (consume("}")) return make_node(*min_count, max_count);
    }
    rest_ = start;
    return std::nullopt;
  }

  void parse_group(ConcatenationBuilder& items, Flags& flags, int depth) {
    Flags inner_flags = flags;
    if (consume("?P<")) {
      consume_until(">");
    } else if (consume("?")) {
      for (bool is_enabled = true; !consume(":");) {
        const char32_t flag = consume_character(rest_);
        if (flag == '-') is_enabled = false;
        if (flag == 's') inner_flags.dot_matches_line_break = is_enabled;
        if (flag == 'U') inner_flags.is_lazy_by_default = is_enabled;
        if (flag != ')') continue;
        flags = inner_flags;
        return;
      }
    }
    items.add_node(parse_alternation(inner_flags, depth + 1));
    is_last_item_repeated_ = false;
  }

  Node parse_bracket_class() {
    CharacterClass characters(matching_);
    const bool is_negated = consume("^");
    do {  // A bracket in the first position is a member.
      if (rest_.starts_with("[:") && rest_.substr(2).contains(":]")) {
        const bool is_member_negated = consume_any_prefix(rest_, {"[:^", "[:"}) == "[:^";
        characters.add_ascii_class(consume_until(":]"), is_member_negated);
      } else if (!parse_class_escape(characters)) {
        const char32_t first = parse_character();
        const bool is_range = !rest_.starts_with("-]") && consume("-");
        characters.add_range(first, is_range ? parse_character() : first);
      }
    } while (!consume("]"));
    return std::move(characters).build(is_negated);
  }

  /// Parses \d, \s, \w, \p or the negation of one. Returns false if none is next.
  bool parse_class_escape(CharacterClass& characters) {
    const std::string_view escape =
        consume_any_prefix(rest_, {"\\d", "\\D", "\\s", "\\S", "\\w", "\\W", "\\p", "\\P"});
    if (escape.empty()) return false;
    const bool is_negated = escape[1] < 'a';
    const auto letter = static_cast<char>(escape[1] | 0x20);
    if (letter != 'p') {
      characters.add_ascii_class(letter == 'd'   ? "digit"
                                 : letter == 's' ? "space"
                                                 : "word",
                                 is_negated);
    } else if (consume("{")) {
      const bool has_caret = consume("^");
      characters.add_property(consume_until("}"), is_negated != has_caret);
    } else {
      characters.add_property(rest_.substr(0, 1), is_negated);
      rest_.remove_prefix(1);
    }
    return true;
  }

  char32_t parse_character() {
    if (!consume("\\")) return consume_character(rest_);
    if (const auto octal = consume_number(8, 3)) return *octal;
    if (consume("x{")) {
      const char32_t character = consume_number(16, rest_.size()).value();
      consume("}");
      return character;
    }
    if (consume("x")) return consume_number(16, 2).value();
    const char32_t character = consume_character(rest_);
    const std::size_t index = std::u32string_view(U"afnrtv").find(character);
    return index == std::string_view::npos ? character : U"\a\f\n\r\t\v"[index];
  }

  std::string_view rest_;
  Phrases::Matching matching_;
  bool is_last_item_repeated_ = false;
  int stacked_quantifier_count_ = 0;
};

}  // namespace

Node parse_pattern(std::string_view pattern, Phrases::Matching matching) {
  if (find_invalid_utf8(pattern) != std::string_view::npos) {
    fail(Error::Kind::input, "a pattern is not UTF-8");
  }
  if (pattern.size() > Phrases::max_pattern_size) {
    fail(Error::Kind::input, "a pattern is longer than {} bytes; divide it into several",
         Phrases::max_pattern_size);
  }
  const Regex syntax_check(pattern, 16);  // With so little memory, RE2 parses but does not compile.
  Node root = Parser(pattern, matching).parse_alternation({}, 0);
  if (can_match_empty(root)) {
    fail(Error::Kind::input,
         "the pattern matches the empty string; make it require at least one visible character, "
         "for example with + instead of *");
  }
  remove_unspaced_word_boundaries(root);
  return root;
}

}  // namespace millrace::patterns

#include "text/pattern/syntax_tree.h"

#include <algorithm>
#include <array>

#include "base/messages.h"
#include "base/unicode/characters.h"

namespace millrace::patterns {
namespace {

/// The code points of each UTF-8 length, and the fixed bits of their first byte.
constexpr std::array<CharacterRange, 4> ranges_by_length{
    {{0, 0x7F}, {0x80, 0x7FF}, {0x800, 0xFFFF}, {0x10000, 0x10FFFF}}};
constexpr std::array<std::size_t, 4> lead_bits{0, 0xC0, 0xE0, 0xF0};

enum class Dialect { plain, enclosed_words, partial_match };

std::string format_class(const std::vector<CharacterRange>& ranges, char32_t min_character = 0) {
  std::string members;
  for (const auto [first, last] : ranges) {
    if (last < min_character) continue;
    members += str_format("\\x{{{:x}}}-\\x{{{:x}}}", std::uint32_t{std::max(first, min_character)},
                          std::uint32_t{last});
  }
  return members.empty() ? "[^\\x00-\\x{10ffff}]" : "[" + members + "]";
}

std::string format_node(const Node& node, Dialect dialect) {
  const bool is_partial = dialect == Dialect::partial_match;
  std::string text;
  switch (node.type) {
    case Node::Type::characters:
      text = format_class(node.ranges);
      if (is_partial) return "(?:" + text + "|\\z)";
      if (dialect == Dialect::plain || !has_non_ascii_word_character(node.ranges)) return text;
      return "(?:" + text + '|' + word_prefix + format_class(node.ranges, 0x80) + word_suffix + ')';
    case Node::Type::concatenation:
    case Node::Type::alternation:
      for (const Node& child : node.children) {
        if (node.type == Node::Type::alternation && &child != node.children.data()) text += '|';
        text += format_node(child, dialect);
      }
      return "(?:" + text + ')';
    case Node::Type::repetition:
      return str_format("(?:{}{{{},{}}}{})", format_node(node.children[0], dialect), node.min_count,
                        node.max_count == unbounded ? "" : std::to_string(node.max_count),
                        node.is_lazy ? "?" : "");
    case Node::Type::line_start:
      return is_partial ? "(?m:^|\\z)" : "(?m:^)";
    case Node::Type::line_end:
      return "(?m:$)";
    case Node::Type::word_boundary:
      return is_partial ? "(?:)" : "(?:\\b)";
    case Node::Type::not_word_boundary:
      return is_partial ? "(?:)" : "(?:\\B)";
  }
  return text;
}

}  // namespace

std::vector<ByteSequence> encode_ranges(const std::vector<CharacterRange>& ranges) {
  std::vector<ByteSequence> sequences;
  for (std::size_t length = 1; length <= ranges_by_length.size(); ++length) {
    ByteSequence sequence(length);
    for (const CharacterRange range : ranges) {
      const std::size_t first = std::max(range.first, ranges_by_length[length - 1].first);
      const std::size_t last = std::min(range.last, ranges_by_length[length - 1].last);
      for (std::size_t index = 0; first <= last && index < length; ++index) {
        const std::size_t shift = 6 * (length - 1 - index);
        const std::size_t last_bits = std::min(last >> shift, (first >> shift) + 127);
        for (std::size_t bits = first >> shift; bits <= last_bits; ++bits) {
          sequence[index].set(index == 0 ? lead_bits[length - 1] | bits : 0x80 | (bits & 0x3F));
        }
      }
    }
    if (sequence[0].any()) sequences.push_back(std::move(sequence));
  }
  return sequences;
}

bool is_non_ascii_word_character(char32_t character) {
  return character >= 0x80 && unicode::get_properties(character).kind == unicode::Kind::word;
}

bool has_non_ascii_word_character(const std::vector<CharacterRange>& ranges) {
  for (const auto [first, last] : ranges) {
    for (char32_t character = first; character <= last; ++character) {
      if (is_non_ascii_word_character(character)) return true;
    }
  }
  return false;
}

bool can_match_empty(const Node& node) {
  if (node.type == Node::Type::characters) return false;
  if (node.type == Node::Type::repetition && node.min_count == 0) return true;
  return node.type == Node::Type::alternation ? std::ranges::any_of(node.children, can_match_empty)
                                              : std::ranges::all_of(node.children, can_match_empty);
}

bool has_word_assertion(const Node& node) {
  return node.type == Node::Type::word_boundary || node.type == Node::Type::not_word_boundary ||
         std::ranges::any_of(node.children, has_word_assertion);
}

std::size_t get_max_size(const Node& node) {
  std::size_t size = 0;
  for (const ByteSequence& sequence : encode_ranges(node.ranges)) size = sequence.size();
  for (const Node& child : node.children) {
    const std::size_t child_size = get_max_size(child);
    size = node.type == Node::Type::alternation ? std::max(size, child_size) : size + child_size;
  }
  return std::min(node.type == Node::Type::repetition ? size * node.max_count : size, unbounded);
}

ByteSet get_alphabet(const Node& node) {
  ByteSet alphabet;
  for (const ByteSequence& sequence : encode_ranges(node.ranges)) {
    for (const ByteSet& bytes : sequence) alphabet |= bytes;
  }
  for (const Node& child : node.children) alphabet |= get_alphabet(child);
  return alphabet;
}

std::string format_regex(const Node& node) {
  return format_node(node, has_word_assertion(node) ? Dialect::enclosed_words : Dialect::plain);
}

std::string format_partial_match_regex(const Node& node) {
  return format_node(node, Dialect::partial_match) + "\\z";
}

}  // namespace millrace::patterns

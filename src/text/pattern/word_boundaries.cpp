#include "text/pattern/word_boundaries.h"

#include <algorithm>
#include <utility>

#include <millrace/utf8.h>

#include "base/unicode/code_points.h"

namespace millrace::patterns {
namespace {

enum class Side { front, back };

bool has_only_unspaced_characters(const Node& node) {
  return (node.ranges.empty() || node.ranges[0].first >= 0x80) &&
         !has_non_ascii_word_character(node.ranges) &&
         std::ranges::all_of(node.children, has_only_unspaced_characters);
}

bool is_unspaced_text(const Node& node) {
  return !can_match_empty(node) && has_only_unspaced_characters(node);
}

/// Adds \b to one side of `node`, in the branches that need it.
void attach_word_boundary(Node& node, Side side) {
  if (is_unspaced_text(node)) return;
  if (node.type == Node::Type::alternation) {
    for (Node& branch : node.children) attach_word_boundary(branch, side);
  } else if (node.type == Node::Type::concatenation && !node.children.empty()) {
    attach_word_boundary(side == Side::front ? node.children.front() : node.children.back(), side);
  } else {
    Node concatenation;
    concatenation.children.resize(2, {.type = Node::Type::word_boundary});
    concatenation.children[side == Side::front ? 1 : 0] = std::move(node);
    node = std::move(concatenation);
  }
}

/// Returns whether attaching \b to `node` can remove it from some branch.
bool can_absorb_word_boundary(const Node& node) {
  return node.type == Node::Type::alternation || is_unspaced_text(node);
}

}  // namespace

void remove_unspaced_word_boundaries(Node& node) {
  for (Node& child : node.children) remove_unspaced_word_boundaries(child);
  if (node.type != Node::Type::concatenation) return;
  std::vector<Node> items;
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    Node& item = node.children[index];
    const bool is_boundary = item.type == Node::Type::word_boundary;
    if (is_boundary && !items.empty() && can_absorb_word_boundary(items.back())) {
      attach_word_boundary(items.back(), Side::back);
      while (index + 1 < node.children.size() && node.children[index + 1].type == item.type)
        ++index;
    } else if (is_boundary && index + 1 < node.children.size() &&
               can_absorb_word_boundary(node.children[index + 1])) {
      attach_word_boundary(node.children[index + 1], Side::front);
    } else {
      items.push_back(std::move(item));
    }
  }
  node.children = std::move(items);
}

EnclosedWords::EnclosedWords(std::string_view source, Span span, bool is_enabled)
    : text_(source), span_(span) {
  if (!is_enabled) return;
  const auto is_inside = [&](std::size_t offset) {
    return offset < source.size() && is_continuation_byte(source[offset]);
  };
  while (span.begin < span.end && is_inside(span.begin)) ++span.begin;
  while (span.begin < span.end && is_inside(span.end)) --span.end;
  if (span.begin == span.end) return;
  const char* begin = source.data() + span.begin;
  const char* end = source.data() + span.end;
  if (span.begin != 0) unicode::previous_character(begin);
  if (span.end != source.size()) unicode::next_character(end);

  const char* copied_end = begin;
  Span enclosed_span = span;
  for (const char* cursor = begin; cursor != end;) {
    const char* const character = cursor;
    if (!is_non_ascii_word_character(unicode::next_character(cursor))) continue;
    copy_.append(copied_end, character);
    prefix_offsets_.push_back(copy_.size());
    copy_.append(1, word_prefix).append(character, cursor).append(1, word_suffix);
    copied_end = cursor;
    if (character < source.data() + span.begin) enclosed_span.begin += 2;
    if (character < source.data() + span.end) enclosed_span.end += 2;
  }
  if (prefix_offsets_.empty()) return;
  text_ = copy_.append(copied_end, end);
  source_begin_ = begin - source.data();
  span_ = {enclosed_span.begin - source_begin_, enclosed_span.end - source_begin_};
}

std::size_t EnclosedWords::to_source(std::size_t offset) const {
  const auto enclosed_count =
      std::ranges::lower_bound(prefix_offsets_, offset) - prefix_offsets_.begin();
  return source_begin_ + offset - 2 * enclosed_count;
}

}  // namespace millrace::patterns

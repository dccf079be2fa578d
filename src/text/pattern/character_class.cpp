#include "text/pattern/character_class.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::patterns {
namespace {

using namespace std::string_view_literals;

/// Each name, and the first and last character of each of its ranges.
constexpr auto ascii_classes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"alnum", "09AZaz"},
    {"alpha", "AZaz"},
    {"ascii", "\0\x7F"sv},
    {"blank", "\t\t  "},
    {"cntrl", "\0\x1F\x7F\x7F"sv},
    {"digit", "09"},
    {"graph", "!~"},
    {"lower", "az"},
    {"print", " ~"},
    {"punct", "!/:@[`{~"},
    {"space", "\t\r  "},
    {"upper", "AZ"},
    {"word", "09AZ__az"},
    {"xdigit", "09AFaf"},
});

std::u32string fold_characters(std::u32string_view characters, FoldedText& buffer) {
  std::string text;
  for (const char32_t character : characters) unicode::append_character(character, text);
  const std::size_t size = text.size();
  text.append(PaddedView::padding, '\0');
  buffer.assign({text.data(), size});
  std::u32string folded;
  const std::string_view bytes = buffer.view();
  for (const char* cursor = bytes.data(); cursor != bytes.data() + bytes.size();) {
    folded += unicode::next_character(cursor);
  }
  return folded;
}

std::u32string fold_character(char32_t character, FoldedText& buffer) {
  return fold_characters({&character, 1}, buffer);
}

}  // namespace

Node make_literal_node(std::u32string_view literal, Phrases::Matching matching) {
  FoldedText buffer(matching);
  Node node;
  for (const char32_t character : fold_characters(literal, buffer)) {
    node.children.push_back({.type = Node::Type::characters, .ranges = {{character, character}}});
  }
  return node;
}

void CharacterClass::add_range(char32_t first, char32_t last) {
  const auto is_changed = [&](char32_t character) {
    return fold_character(character, strict_) != std::u32string(1, character);
  };
  if (first != last && !(is_changed(first) && is_changed(last))) {
    return add_set({static_cast<UChar32>(first), static_cast<UChar32>(last)}, false);
  }
  // A single character, or a range such as ０-９ that is meant to be folded.
  for (char32_t character = first; character <= last; ++character) {
    const std::u32string folded = fold_character(character, folded_);
    if (folded.size() == 1) members_.add(static_cast<UChar32>(folded[0]));
    if (folded.size() > 1) expanding_members_ += character;
    has_invisible_member_ |= folded.empty();
  }
}

void CharacterClass::add_ascii_class(std::string_view name, bool is_negated) {
  const std::string_view bounds =
      std::ranges::find(ascii_classes, name, [](const auto& entry) { return entry.first; })->second;
  icu::UnicodeSet set;
  for (std::size_t index = 0; index < bounds.size(); index += 2) {
    set.add(bounds[index], bounds[index + 1]);
  }
  add_set(set, is_negated);
}

void CharacterClass::add_property(std::string_view name, bool is_negated) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet set;
  set.applyPropertyAlias(
      icu::UnicodeString::fromUTF8({name.data(), static_cast<std::int32_t>(name.size())}), {},
      status);
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::input, "the pattern has the unknown class \\p{{{}}}; list its characters",
         name);
  }
  add_set(set, is_negated);
}

void CharacterClass::add_set(const icu::UnicodeSet& set, bool is_negated) {
  icu::UnicodeSet closure = set;
  for (std::int32_t index = 0; index < set.getRangeCount(); ++index) {
    add_folded_forms(set.getRangeStart(index), set.getRangeEnd(index), closure);
  }
  members_.addAll(is_negated ? closure.complement() : closure);
}

/// A wide range contains compatibility characters by accident. Adding all their folded forms would
/// make \p{So} match every letter, because of ⓐ. This omits the forms of another kind, and the
/// ASCII forms of non-ASCII characters.
void CharacterClass::add_folded_forms(char32_t first, char32_t last, icu::UnicodeSet& set) {
  const std::span<const char32_t> variants = unicode::get_variants();
  for (auto variant = std::ranges::lower_bound(variants, first);
       variant != variants.end() && *variant <= last; ++variant) {
    const unicode::Properties& properties = unicode::get_properties(*variant);
    if (properties.folded_size != 1) continue;
    const auto strict = static_cast<char32_t>(*variant + properties.folded);
    if (unicode::get_properties(strict).kind != properties.kind) continue;
    if (strict < 0x80 && *variant >= 0x80) continue;
    const bool is_loose = matching_ == Phrases::Matching::loose;
    set.add(static_cast<UChar32>(is_loose ? unicode::fold_loose(strict) : strict));
  }
}

Node CharacterClass::build(bool is_negated) && {
  if (is_negated) members_.complement();
  members_.remove('A', 'Z');  // Reserved for `word_prefix` and `word_suffix`.
  Node characters{.type = Node::Type::characters};
  for (std::int32_t index = 0; index < members_.getRangeCount(); ++index) {
    characters.ranges.push_back({static_cast<char32_t>(members_.getRangeStart(index)),
                                 static_cast<char32_t>(members_.getRangeEnd(index))});
  }
  if (is_negated) return characters;
  if (expanding_members_.empty()) {
    return characters.ranges.empty() && has_invisible_member_ ? Node() : std::move(characters);
  }
  Node alternation{.type = Node::Type::alternation};
  for (const char32_t member : expanding_members_) {
    alternation.children.push_back(make_literal_node({&member, 1}, matching_));
  }
  alternation.children.push_back(std::move(characters));
  return alternation;
}

}  // namespace millrace::patterns

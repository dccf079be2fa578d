#include "text/word_list/residual_structure.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>

#include <millrace/error.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

constexpr std::size_t max_value_sample_size = 1000;

/// Returns whether `text` is a URL, an email address or a domain name. "1.zorp" is none of them.
bool is_network_address(std::string_view text) {
  static constexpr auto generic_domains = std::to_array<std::string_view>(
      {"com", "net", "org", "edu", "gov", "info", "biz", "xyz", "top", "vip", "app", "dev", "site",
       "club", "shop", "online", "onion", "example", "test"});
  if (text.empty() || text.contains(' ')) return false;
  const std::string_view host = text.substr(0, text.find_first_of(":/"));
  if (is_ascii_letter(text[0]) && text.substr(host.size()).starts_with("://")) return true;
  const std::size_t dot_offset = host.rfind('.');
  if (dot_offset == std::string_view::npos) return false;
  const std::string_view domain = host.substr(dot_offset + 1);
  if (!std::ranges::all_of(domain, is_ascii_letter)) return false;
  return domain.size() == 2 || std::ranges::contains(generic_domains, domain) ||
         (domain.size() > 2 && is_ascii_letter(text[0]));
}

/// Returns whether `word` commonly ends an English phrase, as in "buy now", and names no category.
bool is_function_word(std::string_view word) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"now", "today", "here", "me", "you", "it", "us", "up", "off", "out", "in", "on"});
  return std::ranges::any_of(words, [&](std::string_view known) {
    return word.size() == known.size() && ends_with_ignoring_case(word, known);
  });
}

}  // namespace

void ResidualStructureCheck::add_entry(const ListEntry& entry) {
  if (!contains_letter(entry.text)) return;  // A number, a phone number or an emoji.
  add_numeric_prefix(entry);
  std::string_view rest = entry.text;
  const bool is_tag = !consume_any_prefix(rest, {"#", "@"}).empty() && !rest.starts_with(' ');
  if (is_tag || is_network_address(entry.text)) return;
  if (get_first_kind(entry.text) == unicode::Kind::symbol) {
    // Symbols before a space are bullets, which may differ from line to line.
    const bool is_bullet = !contains_letter(entry.text.substr(0, entry.text.find(' ')));
    add_feature(Feature::prefix, is_bullet ? U' ' : peek_character(entry.text), entry);
  }
  // "C#", "C++" and "f***" are terms.
  const char32_t last = peek_last_character(entry.text);
  if (unicode::get_properties(last).kind == unicode::Kind::symbol &&
      !std::u32string_view(U"#+*").contains(last)) {
    add_feature(Feature::suffix, last, entry);
  }
  if (entry.category.empty()) add_fields(entry);
}

void ResidualStructureCheck::add_feature(Feature feature, char32_t character,
                                         const ListEntry& entry, std::string_view value) {
  Occurrences& occurrences = features_[{feature, character}];
  occurrences.entries.add(entry);
  if (occurrences.entries.count > max_value_sample_size) return;
  occurrences.value_hashes.insert(std::hash<std::string_view>()(value));
}

void ResidualStructureCheck::add_numeric_prefix(const ListEntry& entry) {
  std::string_view rest = entry.text;
  while (is_any_width_digit(peek_character(rest))) consume_character(rest);
  if (rest.size() == entry.text.size()) return;
  // "163.com" is a domain name, and "1.example.com" is a number and a domain name.
  const bool has_numbered_address = rest.starts_with('.') && is_network_address(rest.substr(1));
  if (is_network_address(entry.text) && !has_numbered_address) return;
  std::uint64_t number = 0;
  std::from_chars(entry.text.data(), rest.data(), number);
  const bool follows_sequence = std::exchange(previous_number_, number) + 1 == number;
  // "4chan", "3D" and hexadecimal digests are terms.
  const bool is_word = rest.size() > 1 && is_ascii_letter(rest[1]);
  if (is_ascii_letter(rest[0]) && !(follows_sequence && is_word)) return;
  add_feature(Feature::number, 0, entry, rest.substr(rest.rfind(' ') + 1));
}

void ResidualStructureCheck::add_fields(const ListEntry& entry) {
  const std::string_view text = entry.text;
  std::string_view head;  // The text before the last punctuation, and `tail` the text after it.
  std::string_view tail;
  char32_t separator = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view preceding = text.substr(0, text.size() - rest.size());
    const char32_t character = consume_character(rest);
    if (unicode::get_properties(character).kind != unicode::Kind::symbol ||
        std::u32string_view(U".'’*").contains(character) || rest.empty()) {
      continue;
    }
    head = preceding;
    tail = rest;
    separator = character;
  }
  if (contains_letter(head)) {
    add_feature(Feature::last_field, separator, entry, tail);
    // "anti-" is a prefix of a word.
    if (contains_letter(tail) && !(separator == '-' && is_ascii_letter(head.back()))) {
      add_feature(Feature::first_field, separator, entry, head);
    }
  }
  const std::size_t space_offset = text.rfind(' ');
  if (space_offset != std::string_view::npos && contains_letter(text.substr(0, space_offset)) &&
      !is_function_word(text.substr(space_offset + 1))) {
    add_feature(Feature::last_word, ' ', entry, text.substr(space_offset + 1));
  }
}

bool ResidualStructureCheck::is_numbered(std::size_t entry_count) const {
  const auto numbers = features_.find({Feature::number, 0});
  // In "1 million, 2 million", the number is what differs.
  return numbers != features_.end() && 2 * numbers->second.entries.count > entry_count &&
         numbers->second.value_hashes.size() > 1;
}

void ResidualStructureCheck::validate(const ListFile& list, std::size_t entry_count) const {
  // The last words of a long list of phrases repeat too, but there are more of them.
  constexpr std::size_t max_category_word_count = 16;
  for (const auto& [key, occurrences] : features_) {
    const FeatureCount& entries = occurrences.entries;
    // No term starts with a delimiter, so a list of one entry is sufficient evidence.
    const bool has_leading_delimiter =
        key.first == Feature::prefix && std::u32string_view(U",，;；、|｜").contains(key.second);
    if (2 * entries.count <= entry_count || (entries.count < 2 && !has_leading_delimiter)) continue;
    const std::size_t sample_size = std::min(entries.count, max_value_sample_size);
    const std::size_t value_count = occurrences.value_hashes.size();
    std::string_view cause;
    switch (key.first) {
      case Feature::prefix:
        cause = "start with a symbol";
        break;
      case Feature::suffix:
        cause = "end with the same symbol";
        break;
      case Feature::number:
        if (is_numbered(entry_count)) cause = "start with a number";
        break;
      case Feature::first_field:
      case Feature::last_field:
        if (3 * value_count <= 2 * sample_size) cause = "have a repeated field, like a category";
        break;
      case Feature::last_word:
        if (sample_size >= 3 && 2 * value_count <= sample_size &&
            value_count <= max_category_word_count) {
          cause = "end with a repeated word, like a category";
        }
        break;
    }
    if (cause.empty()) continue;
    throw Error(Error::Kind::input,
                list.describe_line(
                    entries.first_line, entries.first_text,
                    str_format("and most other entries {}, and would match only with it; write "
                               "only the term on each line, optionally with a tab and a category. "
                               "If it is part of the terms, set {}",
                               cause, list.format_delimiter_option("\n"))));
  }
}

}  // namespace millrace

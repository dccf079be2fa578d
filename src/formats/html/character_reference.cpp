#include "formats/html/character_reference.h"

#include <algorithm>
#include <charconv>

#include <unicode/utf8.h>

#include "base/unicode/ascii.h"

namespace millrace {
namespace {

constexpr std::size_t max_entity_name_size = 32;

/// Of the names that need no semicolon.
constexpr std::size_t max_legacy_name_size = 6;

/// A numeric reference from 0x80 to 0x9F stands for that byte of windows-1252.
constexpr std::u16string_view c1_replacements = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
static_assert(c1_replacements.size() == 32);

bool is_ascii_alphanumeric(char byte) {
  return is_ascii_letter(byte) || (byte >= '0' && byte <= '9');
}

const HtmlEntity* find_entity(std::string_view name) {
  // The first byte decides most comparisons, without a call to memcmp.
  const auto entity = std::ranges::partition_point(html_entities, [&](const HtmlEntity& other) {
    return other.name[0] != name[0] ? other.name[0] < name[0] : other.get_name() < name;
  });
  return entity != html_entities.end() && entity->get_name() == name ? &*entity : nullptr;
}

std::size_t measure_entity_name(std::string_view source) {
  const std::string_view name = source.substr(1, max_entity_name_size);
  return std::ranges::find_if_not(name, is_ascii_alphanumeric) - name.begin();
}

CharacterReference decode_named_reference(std::string_view source, bool is_in_attribute) {
  const std::size_t name_size = measure_entity_name(source);
  const bool has_semicolon = source.substr(1 + name_size).starts_with(';');
  const HtmlEntity* entity = has_semicolon ? find_entity(source.substr(1, name_size + 1)) : nullptr;
  for (std::size_t size = std::min(name_size, max_legacy_name_size); !entity && size > 1; --size) {
    entity = find_entity(source.substr(1, size));
    // In a URL, `&copy=1` is a parameter.
    if (entity && is_in_attribute && (size < name_size || source.substr(1 + size).starts_with('=')))
      return {};
  }
  if (entity == nullptr) return {};
  return {1U + entity->name_size, entity->text, entity->text_size};
}

struct ReferenceNumber {
  std::uint32_t value = UINT32_MAX;  ///< Keeps this value on overflow.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// `source` starts with `&#`.
ReferenceNumber parse_reference_number(std::string_view source) {
  const bool is_hexadecimal = source.size() > 2 && ascii_lower(source[2]) == 'x';
  ReferenceNumber number{.begin = is_hexadecimal ? 3U : 2U};
  const auto result = std::from_chars(source.data() + number.begin, source.data() + source.size(),
                                      number.value, is_hexadecimal ? 16 : 10);
  number.end = result.ptr - source.data();
  return number;
}

CharacterReference decode_numeric_reference(std::string_view source) {
  auto [code_point, begin, end] = parse_reference_number(source);
  if (begin == end) return {};
  if (code_point == 0 || code_point > 0x10FFFF || U_IS_SURROGATE(code_point)) code_point = 0xFFFD;
  if (code_point >= 0x80 && code_point < 0xA0) code_point = c1_replacements[code_point - 0x80];
  CharacterReference reference{.source_size = end + (source.substr(end).starts_with(';') ? 1 : 0)};
  U8_APPEND_UNSAFE(reference.text, reference.text_size, code_point);
  return reference;
}

}  // namespace

bool is_reference_incomplete(std::string_view source) {
  return source.size() == (source.starts_with("&#") ? parse_reference_number(source).end
                                                    : 1 + measure_entity_name(source));
}

CharacterReference decode_reference(std::string_view source, bool is_in_attribute) {
  return source.starts_with("&#") ? decode_numeric_reference(source)
                                  : decode_named_reference(source, is_in_attribute);
}

}  // namespace millrace

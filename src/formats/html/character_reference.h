#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace millrace {

/// A named character reference. It has no pointers, so that the table needs no relocations.
struct HtmlEntity {
  std::string_view get_name() const { return {name.data(), name_size}; }

  std::array<char, 33> name;  ///< Without the ampersand, and with the semicolon if it has one.
  std::array<char, 7> text;
  std::uint8_t name_size;
  std::uint8_t text_size;
};

/// Sorted by name. The build generates it.
extern const std::span<const HtmlEntity> html_entities;

struct CharacterReference {
  std::string_view get_text() const { return {text.data(), text_size}; }

  std::size_t source_size = 0;  ///< 0 if the ampersand is ordinary text.
  std::array<char, 7> text = {};
  std::uint8_t text_size = 0;
};

/// Whether text after `source`, which starts with an ampersand, could change its reference.
bool is_reference_incomplete(std::string_view source);

/// Decodes the reference at the start of `source`, whose first byte is an ampersand.
CharacterReference decode_reference(std::string_view source, bool is_in_attribute);

}  // namespace millrace

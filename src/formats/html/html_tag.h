#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace {

inline constexpr std::string_view html_spaces = " \t\n\f\r";

constexpr bool is_html_space(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r' && byte != '\v');
}

/// Both are as written.
struct HtmlAttribute {
  std::string_view name;
  std::string_view value;
};

/// The tokenizer's states between a tag's name and its end.
class HtmlAttributeReader {
 public:
  /// `source` starts after the name, and may continue after the tag.
  explicit HtmlAttributeReader(std::string_view source) : source_(source) {}

  /// Returns nothing at the end of the tag or of the source.
  std::optional<HtmlAttribute> read_attribute();

  /// Skips the remaining attributes. Returns the offset of the tag's `>`, or the source's size.
  std::size_t find_tag_end();

  /// Valid after `find_tag_end`.
  bool is_self_closing() const { return is_self_closing_; }

 private:
  std::string_view read_value();

  template <class Predicate>
  std::string_view read_while(Predicate predicate);

  std::string_view source_;
  std::size_t offset_ = 0;
  bool is_self_closing_ = false;
};

/// A start or end tag. Its attributes are parsed on demand, since few tags need them.
struct HtmlTag {
  /// Returns the value of the first attribute that is named `attribute_name`, as written.
  std::optional<std::string_view> find_attribute(std::string_view attribute_name) const;
  bool is_self_closing() const;

  /// Returns `name_prefix` in lower case. No other byte becomes a letter, a digit or a hyphen.
  std::uint64_t fold_name_prefix() const {
    return name_prefix | (name_prefix & 0x4040404040404040) >> 1;
  }

  std::string_view name;        ///< As written.
  std::uint64_t name_prefix;    ///< Its first 8 bytes, little-endian and padded with zeros.
  std::string_view attributes;  ///< All between the name and the `>`.
};

}  // namespace millrace

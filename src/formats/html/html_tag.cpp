#include "formats/html/html_tag.h"

#include <algorithm>

#include "base/unicode/ascii.h"

namespace millrace {

template <class Predicate>
std::string_view HtmlAttributeReader::read_while(Predicate predicate) {
  const std::size_t begin = offset_;
  std::size_t end = begin;
  while (end < source_.size() && predicate(source_[end])) ++end;
  offset_ = end;
  return source_.substr(begin, end - begin);
}

std::optional<HtmlAttribute> HtmlAttributeReader::read_attribute() {
  is_self_closing_ =
      read_while([](char byte) { return is_html_space(byte) || byte == '/'; }).ends_with('/');
  if (offset_ == source_.size() || source_[offset_] == '>') return std::nullopt;
  const std::size_t name_offset = offset_++;  // A name may start with `=`.
  read_while([](char byte) {
    return byte > '>' || !(is_html_space(byte) || byte == '/' || byte == '>' || byte == '=');
  });
  const std::string_view name = source_.substr(name_offset, offset_ - name_offset);
  return HtmlAttribute{name, read_value()};
}

std::string_view HtmlAttributeReader::read_value() {
  read_while(is_html_space);
  if (offset_ == source_.size() || source_[offset_] != '=') return source_.substr(offset_, 0);
  ++offset_;
  read_while(is_html_space);
  if (offset_ == source_.size() || (source_[offset_] != '"' && source_[offset_] != '\'')) {
    return read_while([](char byte) { return !is_html_space(byte) && byte != '>'; });
  }
  const std::size_t begin = offset_ + 1;
  const std::size_t end = std::min(source_.find(source_[offset_], begin), source_.size());
  offset_ = std::min(end + 1, source_.size());
  return source_.substr(begin, end - begin);
}

std::size_t HtmlAttributeReader::find_tag_end() {
  while (read_attribute()) {
  }
  return offset_;
}

std::optional<std::string_view> HtmlTag::find_attribute(std::string_view attribute_name) const {
  for (HtmlAttributeReader reader(attributes); const auto attribute = reader.read_attribute();) {
    if (equal_ignoring_case(attribute->name, attribute_name)) return attribute->value;
  }
  return std::nullopt;
}

bool HtmlTag::is_self_closing() const {
  if (!attributes.ends_with('/')) return false;
  HtmlAttributeReader reader(attributes);
  reader.find_tag_end();
  return reader.is_self_closing();
}

}  // namespace millrace

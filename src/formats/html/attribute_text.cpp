#include "formats/html/attribute_text.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "formats/html/character_reference.h"

namespace millrace {
namespace {

bool is_any_name(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(
      names, [&](std::string_view other) { return equal_ignoring_case(name, other); });
}

/// Matches with any prefix, as in `og:title` and `DC.description`.
bool is_descriptive_metadata(std::string_view name) {
  return is_any_name(name.substr(name.find_last_of(":._-") + 1),
                     {"abstract", "alt", "author", "description", "headline", "keywords", "name",
                      "section", "subject", "tag", "title"});
}

AttributeContent classify_meta_content(const HtmlTag& tag) {
  for (HtmlAttributeReader reader(tag.attributes);
       const auto attribute = reader.read_attribute();) {
    if (!is_any_name(attribute->name, {"name", "property", "itemprop", "http-equiv"})) continue;
    if (is_descriptive_metadata(attribute->value)) return AttributeContent::text;
    if (equal_ignoring_case(attribute->value, "refresh")) return AttributeContent::url;
  }
  return AttributeContent::none;
}

/// A script or Base64 data is not a link target.
bool is_link_target(std::string_view url) {
  return !equal_ignoring_case(url.substr(0, 11), "javascript:") &&
         !(equal_ignoring_case(url.substr(0, 5), "data:") && url.contains(";base64,"));
}

/// Decodes one character other than a control. `source` starts with a percent sign.
CharacterReference decode_percent_escapes(std::string_view source) {
  CharacterReference decoded;
  for (; decoded.text_size < 4 && source.size() >= 3 && source[0] == '%'; source.remove_prefix(3)) {
    unsigned char byte = 0;
    if (std::from_chars(&source[1], source.data() + 3, byte, 16).ptr != source.data() + 3) break;
    decoded.text[decoded.text_size++] = static_cast<char>(byte);
  }
  if (decoded.text_size == 0) return {};
  const auto [code_point, size] = decode_first_character(decoded.get_text());
  if (code_point < ' ') return {};
  return {3 * size, decoded.text, static_cast<std::uint8_t>(size)};
}

std::string_view trim_css_token(std::string_view token) {
  token.remove_prefix(std::min(token.find_first_not_of(html_spaces), token.size()));
  return token.substr(0, token.find_last_not_of(html_spaces) + 1);
}

bool is_hiding_declaration(std::string_view declaration) {
  const std::size_t colon = declaration.find(':');
  if (colon == declaration.npos) return false;
  const std::string_view property = trim_css_token(declaration.substr(0, colon));
  declaration.remove_prefix(colon + 1);
  const std::string_view value = trim_css_token(declaration.substr(0, declaration.find('!')));
  if (equal_ignoring_case(property, "display")) return equal_ignoring_case(value, "none");
  if (equal_ignoring_case(property, "visibility")) return equal_ignoring_case(value, "hidden");
  return is_any_name(property, {"font-size", "opacity"}) && value.starts_with('0') &&
         value.find_first_of("123456789") == value.npos;
}

}  // namespace

bool is_hiding_attribute(const HtmlAttribute& attribute) {
  if (!equal_ignoring_case(attribute.name, "style")) {
    return equal_ignoring_case(attribute.name, "hidden");
  }
  for (std::string_view style = attribute.value; !style.empty();) {
    const std::string_view declaration = style.substr(0, style.find(';'));
    if (is_hiding_declaration(declaration)) return true;
    style.remove_prefix(std::min(style.size(), declaration.size() + 1));
  }
  return false;
}

AttributeContent AttributeClassifier::classify(const HtmlAttribute& attribute) {
  using enum AttributeContent;
  const auto& [name, value] = attribute;
  if (value.empty()) return none;
  if (is_any_name(name, {"alt", "title", "placeholder", "label", "aria-label", "aria-description"}))
    return text;
  if (is_any_name(name, {"href", "xlink:href"})) {
    return is_any_name(tag_.name, {"a", "area"}) && is_link_target(value) ? url : none;
  }
  if (equal_ignoring_case(name, "srcdoc")) return html;
  if (equal_ignoring_case(name, "content") && equal_ignoring_case(tag_.name, "meta")) {
    return std::exchange(has_seen_value_, true) ? none : classify_meta_content(tag_);
  }
  if (equal_ignoring_case(name, "value") && equal_ignoring_case(tag_.name, "input") &&
      !std::exchange(has_seen_value_, true)) {
    const std::string_view type = tag_.find_attribute("type").value_or("");
    return is_any_name(type, {"hidden", "password", "checkbox", "radio"}) ? none : text;
  }
  return none;
}

void decode_attribute_value(std::string_view value, bool is_url, const DecodedRunCallback& on_run) {
  std::size_t verbatim_begin = 0;
  const auto emit_verbatim = [&](std::size_t end) {
    const std::string_view run = value.substr(verbatim_begin, end - verbatim_begin);
    if (!run.empty()) on_run(run, run);
  };
  for (std::size_t offset = 0; offset < value.size(); ++offset) {
    if (value[offset] != '&' && (value[offset] != '%' || !is_url)) continue;
    const std::string_view rest = value.substr(offset);
    const CharacterReference reference =
        rest[0] == '&' ? decode_reference(rest, true) : decode_percent_escapes(rest);
    if (reference.source_size == 0) continue;
    emit_verbatim(offset);
    on_run(rest.substr(0, reference.source_size), reference.get_text());
    verbatim_begin = offset + reference.source_size;
    offset = verbatim_begin - 1;
  }
  emit_verbatim(value.size());
}

}  // namespace millrace

// What each element means for the text that a reader sees, by the standard's default style sheet.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/unicode/ascii.h"
#include "formats/html/html_tag.h"

namespace millrace {

enum class ElementKind : std::uint8_t {
  unknown,  ///< Inline.
  void_inline,

  // A start tag of these kinds also ends SVG and MathML content.
  phrasing,
  superscript,
  line_break,
  paragraph,  ///< A block whose end tag needs no start tag of the same name.
  block,
  preformatted,
  table,

  table_part,
  replaced,  ///< An inline box, such as an image or a form control.
  ruby_base,
  ruby_text,
  inert_template,

  // In HTML content, these switch the tokenizer's state.
  script,
  style,
  title,
  textarea,
  xmp,
  plaintext,
  fallback,  ///< Raw text that only a browser without scripts or frames shows.

  foreign_root,
  foreign_object,
  foreign_text,
  foreign_span,
  foreign_description,
};

struct HtmlElement {
  std::uint64_t name_prefix = 0;  ///< As in HtmlTag.
  std::string_view name = {};
  ElementKind kind = ElementKind::unknown;
  std::uint8_t index = 0;  ///< Unique among the known elements.
};

/// A hash table of the known elements, built at compile time.
class HtmlElementTable {
 public:
  static constexpr std::size_t max_element_count = 128;

  consteval HtmlElementTable() {
    using enum ElementKind;
    add(void_inline, "area base col link meta param source track wbr");
    add(phrasing, "b big code em font i nobr s small span strike strong sub tt u var");
    add(superscript, "sup");
    add(line_break, "br");
    add(paragraph, "p h1 h2 h3 h4 h5 h6 hr");
    add(block,
        "address article aside blockquote center dd details dialog dir div dl dt fieldset "
        "figcaption figure footer form header hgroup legend li main menu nav ol optgroup option "
        "search section summary ul");
    add(preformatted, "listing pre");
    add(table, "table");
    add(table_part, "caption td th tr");
    add(replaced, "audio button canvas embed img input meter object progress select video");
    add(ruby_base, "rb ruby");
    add(ruby_text, "rp rt");
    add(inert_template, "template");
    add(script, "script");
    add(style, "style");
    add(title, "title");
    add(textarea, "textarea");
    add(xmp, "xmp");
    add(plaintext, "plaintext");
    add(fallback, "iframe noembed noframes noscript");
    add(foreign_root, "math svg");
    add(foreign_object, "foreignobject");
    add(foreign_text, "text");
    add(foreign_span, "tspan");
    add(foreign_description, "annotation annotation-xml desc metadata");
  }

  const HtmlElement& find_element(const HtmlTag& tag) const {
    const std::uint64_t prefix = tag.fold_name_prefix();
    for (std::size_t slot = get_first_slot(prefix);; ++slot) {
      const HtmlElement& element = elements_[slots_[slot % slot_count]];
      if (element.name_prefix == prefix) {
        const bool is_short = tag.name.size() < 8 && tag.name.size() == element.name.size();
        if (is_short || equal_ignoring_case(tag.name, element.name)) return element;
      } else if (element.index == 0) {
        return element;
      }
    }
  }

 private:
  static constexpr std::size_t slot_count = 2048;

  static constexpr std::size_t get_first_slot(std::uint64_t prefix) {
    return (prefix * 0x9E3779B97F4A7C15 >> 53) % slot_count;
  }

  /// `names` are separated by spaces.
  consteval void add(ElementKind kind, std::string_view names) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      names.remove_prefix(std::min(names.size(), name.size() + 1));
      std::uint64_t prefix = 0;
      for (std::size_t i = 0; i < name.size() && i < 8; ++i) {
        prefix |= static_cast<std::uint64_t>(name[i]) << (8 * i);
      }
      std::size_t slot = get_first_slot(prefix);
      while (slots_[slot % slot_count] != 0) ++slot;
      slots_[slot % slot_count] = ++element_count_;
      elements_[element_count_] = {prefix, name, kind, element_count_};
    }
  }

  std::array<std::uint8_t, slot_count> slots_ = {};
  std::array<HtmlElement, max_element_count> elements_ = {};  ///< The first is the unknown element.
  std::uint8_t element_count_ = 0;
};

inline constexpr HtmlElementTable html_elements;

}  // namespace millrace

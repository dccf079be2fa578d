// Turns the character data of XML whose vocabulary is unknown into text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/block.h"
#include "formats/xml/xml_parser.h"

namespace millrace {

/// The text of consecutive elements, before the HTML in it is rendered.
struct XmlText {
  /// A text node that holds HTML.
  struct HtmlRange {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_certain = false;  ///< If not, what rendering omits is read too.
  };

  /// Tags between two letters, which may or may not divide a word.
  struct Junction {
    std::size_t offset = 0;
    bool is_separated = false;  ///< Whether `content` has a space at `offset`.
  };

  std::size_t get_memory_size() const {
    return content.get_memory_size() + attributes.get_memory_size() +
           html_ranges.size() * sizeof(HtmlRange) + junctions.size() * sizeof(Junction);
  }

  /// Adds the end of `content`, from `begin`, to `html_ranges` if it is to be rendered. `is_html`
  /// is whether the format declares it to be HTML.
  void mark_html(const InputSource& source, std::size_t begin, bool is_html);

  /// Renders the text, and passes it on as the whole of `document`.
  void emit(const InputSource& source, Document document,
            const DocumentCallback& on_document) const;

  /// Appends the text to `out`, and to `deferred` the phrases that are outside its flow: attribute
  /// values, and the other reading of each junction.
  void render(const InputSource& source, MappedString& out, MappedString& deferred) const;

  MappedString content;
  MappedString attributes;
  std::vector<HtmlRange> html_ranges;
  std::vector<Junction> junctions;
};

/// Collects an XmlText. Tags are taken for inline markup where the parent has text of its own, or
/// where their names are those of common inline elements. Any others separate text.
class XmlTextParser : public XmlParser {
 protected:
  /// By how strongly it separates text.
  enum class ElementKind : std::uint8_t { inline_markup, unknown, line_break, block };

  XmlTextParser(XmlOptions options, const InputSource& source)
      : XmlParser(std::move(options)), source_(source) {}

  /// Every element whose text is collected needs both calls. `is_html` is whether its own text is.
  void open_element(std::string_view name, const XmlAttributes& attributes, bool is_html,
                    bool is_block = false);

  /// Returns whether no phrase is likely to continue past the element.
  bool close_element();

  void add_text(std::string_view text) override;

  /// Whether the open text node may have to be rendered, so that it cannot be divided.
  bool has_open_html() const;

  const XmlText& get_text() const { return text_; }
  XmlText take_text(bool ends_document);

  const InputSource source_;

 private:
  struct OpenElement {
    ElementKind kind = ElementKind::unknown;
    bool is_html = false;
    bool is_mixed =
        false;  ///< Whether it has had text of its own, or is inline in such an element.
    bool has_children = false;
  };

  /// The tags since the last text.
  struct Boundary {
    ElementKind strongest_kind = ElementKind::inline_markup;
    bool is_within_mixed = true;
    bool has_start_tag = false;
    bool has_end_tag = false;
  };

  static ElementKind classify_element(std::string_view name);
  void add_tag(ElementKind kind, bool is_start);
  void end_text_node();
  void resolve_boundary(const Boundary& boundary, std::string_view next_text);

  XmlText text_;
  std::vector<OpenElement> elements_ = std::vector<OpenElement>(1);
  std::optional<Boundary> boundary_;
  std::size_t node_begin_ = 0;
  bool has_text_ = false;  ///< In the current document.
  bool follows_word_character_ = false;
};

}  // namespace millrace

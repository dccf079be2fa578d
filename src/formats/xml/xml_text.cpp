#include "formats/xml/xml_text.h"

#include <algorithm>
#include <array>
#include <span>

#include "formats/html/word_boundaries.h"
#include "formats/xml/embedded_html.h"

namespace millrace {
namespace {

// From XHTML, DocBook, TEI, JATS and WordprocessingML. Each is sorted.
constexpr auto xml_block_names =
    std::to_array<std::string_view>({"blockquote", "dd", "div", "dt", "h1", "h2", "h3", "h4", "h5",
                                     "h6", "li", "p", "para", "td", "th", "tr"});
constexpr auto xml_inline_names = std::to_array<std::string_view>(
    {"b", "bold", "em", "emphasis", "font", "hi", "i", "italic", "mark", "r", "rFonts", "rPr",
     "small", "span", "strong", "sub", "sup", "t", "u"});

/// For each chain of junctions within one run of letters, appends the reading that `content` does
/// not have. A term matches only whole words, so no hit occurs in both readings.
void append_other_readings(const MappedString& content,
                           std::span<const XmlText::Junction> junctions, bool is_separated,
                           MappedString& out) {
  if (junctions.empty()) return;
  const std::string_view text = content.text;
  const std::size_t gap_size = is_separated ? 1 : 0;
  SegmentSlicer slicer(content);
  std::vector<std::pair<std::size_t, std::size_t>> fragments;
  const auto append = [&](std::span<const std::pair<std::size_t, std::size_t>> chain) {
    out.separate();
    for (const auto& [begin, end] : chain) {
      slicer.copy_range(begin, end, out);
      if (!is_separated) out.text += ' ';
    }
  };
  const auto end_chain = [&] {
    append(fragments);
    for (std::size_t i = 0; is_separated && fragments.size() > 2 && i + 1 < fragments.size(); ++i) {
      append(std::span(fragments).subspan(i, 2));
    }
    fragments.clear();
  };
  for (const auto& [offset, is_junction_separated] : junctions) {
    if (is_junction_separated != is_separated) continue;
    if (!fragments.empty() && fragments.back().second < offset) end_chain();
    if (fragments.empty()) fragments.emplace_back(find_word_begin(text, offset), offset);
    const std::size_t known_end = std::exchange(fragments.back().second, offset);
    fragments.emplace_back(offset + gap_size,
                           find_word_end(text, std::max(known_end, offset + gap_size)));
  }
  end_chain();
  out.separate();
}

bool should_render(const InputSource& source, std::string_view text, bool is_html) {
  using Markup = InputOptions::Markup;
  const Markup markup = source.options->markup;
  return (markup == Markup::automatic ? is_html || source.is_exhaustive()
                                      : markup == Markup::html) &&
         may_have_html(text);
}

}  // namespace

void XmlText::mark_html(const InputSource& source, std::size_t begin, bool is_html) {
  if (!should_render(source, std::string_view(content.text).substr(begin), is_html)) return;
  html_ranges.push_back({begin, content.text.size(),
                         is_html || source.options->markup == InputOptions::Markup::html});
}

void XmlText::emit(const InputSource& source, Document document,
                   const DocumentCallback& on_document) const {
  MappedString rendered;
  MappedString deferred;
  rendered.text.reserve(content.text.size() + PaddedView::padding);
  render(source, rendered, deferred);
  rendered.append_separately(deferred);
  std::string& text = rendered.text;
  text.reserve(text.size() + PaddedView::padding);
  const MappedText mapped([&] { return MappedText::Content{text, 0, std::move(rendered.map)}; });
  if (source.needs_source_map()) document.locator = &mapped;
  on_document(Lines({text.data(), text.size()}, document, 0, {}),
              [&](std::vector<Edit>& edits) { mapped.translate_edits(edits); });
}

void XmlText::render(const InputSource& source, MappedString& out, MappedString& deferred) const {
  SegmentSlicer slicer(content);
  std::size_t offset = 0;
  for (const HtmlRange& range : html_ranges) {
    slicer.copy_range(std::exchange(offset, range.end), range.begin, out);
    render_embedded_html(source, content, range, out, deferred);
  }
  slicer.copy_range(offset, content.text.size(), out);
  deferred.append_separately(attributes);
  append_other_readings(content, junctions, true, deferred);
  append_other_readings(content, junctions, false, deferred);
}

void XmlTextParser::open_element(std::string_view name, const XmlAttributes& attributes,
                                 bool is_html, bool is_block) {
  const ElementKind kind = is_block ? ElementKind::block : classify_element(get_local_name(name));
  add_tag(kind, true);
  elements_.back().has_children = true;
  elements_.push_back({kind, is_html, elements_.back().is_mixed && kind != ElementKind::block});
  if (!source_.is_exhaustive()) return;
  for (std::size_t index = 0; attributes.has_index(index); ++index) {
    if (attributes.is_namespace_declaration(index)) continue;
    append_attribute(attributes, index, text_.attributes);
    text_.attributes.separate();
  }
}

bool XmlTextParser::close_element() {
  end_text_node();
  const OpenElement element = elements_.back();
  elements_.pop_back();
  add_tag(element.kind, false);
  return element.kind == ElementKind::block || (element.kind == ElementKind::unknown &&
                                                element.has_children && !elements_.back().is_mixed);
}

void XmlTextParser::add_text(std::string_view text) {
  if (text.empty()) return;
  const bool is_blank = text.find_first_not_of(xml_white_space) == text.npos;
  if (boundary_) {
    if (is_blank && boundary_->strongest_kind == ElementKind::block) return;
    // Indentation ends a phrase, unless it may be the space between two inline elements.
    if (text == "\n" && boundary_->strongest_kind == ElementKind::unknown &&
        !boundary_->is_within_mixed && !source_.is_exhaustive()) {
      boundary_->strongest_kind = ElementKind::block;
      return;
    }
    resolve_boundary(*std::exchange(boundary_, std::nullopt), text);
    node_begin_ = text_.content.text.size();
  }
  if (is_blank && !elements_.back().is_mixed) {
    text_.content.text += text;  // Indentation has no segment, so that a mask leaves it unchanged.
  } else {
    append_text(text, text_.content);
  }
  elements_.back().is_mixed |= !is_blank;
  has_text_ = true;
  follows_word_character_ = source_.is_exhaustive() && measure_last_word_character(text) != 0;
}

bool XmlTextParser::has_open_html() const {
  return should_render(source_, std::string_view(text_.content.text).substr(node_begin_),
                       elements_.back().is_html);
}

XmlText XmlTextParser::take_text(bool ends_document) {
  end_text_node();
  has_text_ &= !ends_document;
  node_begin_ = 0;
  return std::exchange(text_, {});
}

XmlTextParser::ElementKind XmlTextParser::classify_element(std::string_view name) {
  if (name == "br" || name == "lb") return ElementKind::line_break;
  if (std::ranges::binary_search(xml_block_names, name)) return ElementKind::block;
  return std::ranges::binary_search(xml_inline_names, name) ? ElementKind::inline_markup
                                                            : ElementKind::unknown;
}

void XmlTextParser::add_tag(ElementKind kind, bool is_start) {
  end_text_node();
  if (!boundary_) boundary_.emplace();
  boundary_->strongest_kind = std::max(boundary_->strongest_kind, kind);
  boundary_->is_within_mixed &= elements_.back().is_mixed;
  (is_start ? boundary_->has_start_tag : boundary_->has_end_tag) = true;
}

void XmlTextParser::end_text_node() {
  text_.mark_html(source_, std::exchange(node_begin_, text_.content.text.size()),
                  elements_.back().is_html);
}

void XmlTextParser::resolve_boundary(const Boundary& boundary, std::string_view next_text) {
  std::string& text = text_.content.text;
  const ElementKind kind = boundary.strongest_kind;
  if (!has_text_) return;
  if (kind == ElementKind::block || kind == ElementKind::line_break) {
    text += kind == ElementKind::block ? "\n\n" : "\n";
    return;
  }
  // Text directly after an end tag or before a start tag is the parent's own.
  const bool is_mixed =
      boundary.is_within_mixed || !boundary.has_start_tag || !boundary.has_end_tag;
  if (is_mixed && kind == ElementKind::inline_markup) return;
  const bool is_separated = !is_mixed && kind == ElementKind::unknown;
  if (!source_.is_exhaustive()) {
    if (is_separated) text += "\n\n";
  } else if (follows_word_character_ && measure_first_word_character(next_text) != 0) {
    text_.junctions.push_back({text.size(), is_separated});
    if (is_separated) text += ' ';
  }
}

}  // namespace millrace

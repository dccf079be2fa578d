#include "formats/html/html_renderer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/unicode/ascii.h"

namespace millrace {
namespace {

/// A `srcdoc` attribute at this depth is read as plain text.
constexpr unsigned max_nesting_depth = 8;

/// Elements that are nested deeper in a hidden element are not tracked.
constexpr std::size_t max_hidden_depth = 64;

std::string escape_html_bytes(std::string_view text, std::string_view special_bytes) {
  std::string escaped;
  for (const char byte : text) {
    if (special_bytes.contains(byte)) {
      escaped.append("&#").append(std::to_string(int{byte})).append(";");
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

std::string escape_html_text(std::string_view text) {
  return escape_html_bytes(text, "&<>\"'");
}

const Escaper unquoted_value_escaper = [](std::string_view text) {
  return escape_html_bytes(text, "&<>\"'=` \t\n\f\r");
};

const Escaper srcdoc_escaper = [](std::string_view text) {
  return escape_html_text(escape_html_text(text));
};

bool ends_foreign_content(ElementKind kind) {
  return kind >= ElementKind::phrasing && kind <= ElementKind::table;
}

/// Decrements `count` unless it is zero, and returns whether it did.
bool try_decrement(std::size_t& count) {
  if (count == 0) return false;
  --count;
  return true;
}

}  // namespace

const Escaper html_escaper = escape_html_text;

void render_html(std::string_view html, bool is_exhaustive, std::string& text, SourceMap* map) {
  HtmlRenderer renderer({.is_exhaustive = is_exhaustive, .has_map = map != nullptr});
  renderer.render_chunk(html, true);
  std::string rendered;
  SourceMap segments;
  renderer.take_output(rendered, segments);
  for (const SourceSegment& segment : segments) {
    map->emplace_back(segment).text_offset += text.size();
  }
  text += rendered;
}

HtmlRenderer::HtmlRenderer(const Settings& settings)
    : settings_(settings),
      chunk_offset_(settings.source_offset),
      main_(settings.is_exhaustive, settings.has_map),
      deferred_(settings.is_exhaustive, settings.has_map),
      hidden_(settings.is_exhaustive, settings.has_map),
      other_readings_(settings.is_exhaustive, settings.has_map) {}

std::size_t HtmlRenderer::render_chunk(std::string_view chunk, bool is_last) {
  chunk_ = chunk.data();
  main_.reserve(chunk.size() / 2);
  const std::size_t consumed_size = tokenizer_.tokenize(chunk, is_last, *this);
  chunk_offset_ += consumed_size;
  has_ended_ = is_last;
  if (is_last) {
    for (TextFlow* flow : {&deferred_, &hidden_, &other_readings_})
      main_.move_paragraph_from(*flow);
  }
  return consumed_size;
}

void HtmlRenderer::take_output(std::string& text, SourceMap& map) {
  // A junction in the next chunk needs the word before it.
  const bool keeps_word = settings_.is_exhaustive && !has_ended_;
  main_.take_output(text, map, keeps_word ? main_.measure_open_word() : 0);
}

void HtmlRenderer::assign_positions(std::string_view consumed) {
  const std::uint64_t source_offset = chunk_offset_ - consumed.size();
  std::vector<SourceSegment*> targets;
  for (TextFlow* flow : {&main_, &deferred_, &hidden_, &other_readings_}) {
    flow->collect_segments(source_offset, targets);
  }
  SourceMap segments;
  segments.reserve(targets.size());
  for (const SourceSegment* target : targets) segments.push_back(*target);
  millrace::assign_positions(segments, consumed, source_offset, chunk_position_);
  for (std::size_t i = 0; i < targets.size(); ++i) targets[i]->position = segments[i].position;
  chunk_position_ = advance_position(chunk_position_, consumed);
}

std::uint64_t HtmlRenderer::get_source_end() const {
  return std::min({chunk_offset_, main_.get_min_source_offset(), deferred_.get_min_source_offset(),
                   hidden_.get_min_source_offset(), other_readings_.get_min_source_offset()});
}

std::size_t HtmlRenderer::get_deferred_size() const {
  return deferred_.get_memory_size() + hidden_.get_memory_size() +
         other_readings_.get_memory_size();
}

inline TextOrigin HtmlRenderer::get_origin(std::string_view source, bool is_verbatim) const {
  return {chunk_offset_ + (source.data() - chunk_), source.size(), &html_escaper, is_verbatim};
}

inline void HtmlRenderer::track_junctions(std::string_view text, const TextOrigin& origin) {
  if (junctions_.is_active() && flow_ == &main_) junctions_.add_text(text, origin);
}

inline void HtmlRenderer::on_text(std::string_view text) {
  if (flow_ == nullptr) return;
  track_junctions(text, get_origin(text));
  if (preformatted_depth_ > 0) return flow_->append_text(text, get_origin(text));
  if (text.front() == ' ') {
    flow_->add_spaces(" ", get_origin(text));
    text.remove_prefix(1);
    if (text.empty()) return;
  }
  const bool ends_with_space = text.back() == ' ';
  text.remove_suffix(ends_with_space ? 1 : 0);
  flow_->append_text(text, get_origin(text));
  if (ends_with_space) flow_->add_spaces(" ", get_origin({text.data() + text.size(), 1}));
}

inline void HtmlRenderer::on_spaces(std::string_view spaces) {
  if (flow_ == nullptr) return;
  track_junctions(spaces, get_origin(spaces));
  if (preformatted_depth_ > 0) return flow_->append_text(spaces, get_origin(spaces));
  flow_->add_spaces(spaces, get_origin(spaces));
}

void HtmlRenderer::on_reference(std::string_view source, std::string_view text) {
  has_markup_ = true;
  append_text(text, get_origin(source, false));
}

void HtmlRenderer::on_raw_text(std::string_view text) {
  TextOrigin origin = get_origin(text);
  if (raw_text_state_ == HtmlState::whole_raw_text) {
    std::string rendered;
    SourceMap map;
    render_nested(text, origin.offset, rendered, map);
    deferred_.append_paragraph(rendered, map);
  } else {
    has_markup_ = true;
    origin.escaper = nullptr;
    append_text(text, origin);
  }
}

void HtmlRenderer::on_comment(std::string_view prefix) {
  has_markup_ = true;
  if (prefix.starts_with("<?xml ")) settings_.is_xml = true;
}

inline HtmlState HtmlRenderer::on_start_tag(const HtmlTag& tag) {
  has_markup_ = true;
  const HtmlElement& element = html_elements.find_element(tag);
  HtmlState state = HtmlState::data;
  if (element.kind > ElementKind::phrasing || foreign_depth_ > 0) {
    state = open_element(tag, element);
  }
  if (settings_.is_exhaustive) read_attributes(tag, element.kind);
  return state;
}

inline void HtmlRenderer::on_end_tag(const HtmlTag& tag) {
  has_markup_ = true;
  const HtmlElement& element = html_elements.find_element(tag);
  if (element.kind > ElementKind::phrasing) close_element(element);
  if (!settings_.is_exhaustive) return;
  if (flow_ == &main_) junctions_.add_end_tag();
  if (!hidden_elements_.empty()) close_hidden_element(tag);
}

HtmlState HtmlRenderer::open_element(const HtmlTag& tag, const HtmlElement& element) {
  using enum ElementKind;
  if (foreign_depth_ > 0) {
    if (!ends_foreign_content(element.kind) || annotation_ == Annotation::description) {
      open_foreign_element(tag, element.kind);
      return HtmlState::data;
    }
    foreign_depth_ = 0;
    set_annotation(Annotation::none);
  }
  switch (element.kind) {
    case superscript:
      // The number of a footnote must not hide the word before it.
      if (settings_.is_exhaustive) add_separator(Separator::before_digit);
      break;
    case line_break:
      close_element(element);
      break;
    case preformatted:
    case table:
      ++(element.kind == table ? table_depth_ : preformatted_depth_);
      [[fallthrough]];
    case block:
      ++open_counts_[element.index];
      [[fallthrough]];
    case paragraph:
      end_paragraph();
      break;
    case table_part:
    case replaced:
    case ruby_base:
      close_element(element);
      break;
    case ruby_text:
      set_annotation(Annotation::visible);
      break;
    case inert_template:
      if (!tag.is_self_closing()) ++template_depth_;
      set_annotation(Annotation::none);
      break;
    case foreign_root:
      open_foreign_element(tag, element.kind);
      break;
    default:
      if (element.kind >= script && element.kind <= fallback) {
        return raw_text_state_ = open_raw_text_element(tag, element.kind);
      }
  }
  return HtmlState::data;
}

HtmlState HtmlRenderer::open_raw_text_element(const HtmlTag& tag, ElementKind kind) {
  using enum ElementKind;
  // `<script/>` is empty in XHTML, but not in HTML, and a page may be served as either.
  const bool is_self_closing = tag.is_self_closing();
  if (is_self_closing && (settings_.is_xml || !settings_.is_exhaustive)) return HtmlState::data;
  if (settings_.is_exhaustive && (is_self_closing || kind == fallback)) {
    return settings_.nesting_depth == 0 ? HtmlState::whole_raw_text : HtmlState::data;
  }
  if (kind == title) {
    set_annotation(Annotation::visible);
    return HtmlState::rcdata;
  }
  if (kind == script || kind == style || kind == fallback) {
    flow_ = nullptr;
    return kind == script ? HtmlState::script : HtmlState::raw_text;
  }
  end_paragraph();
  ++preformatted_depth_;
  return kind == textarea ? HtmlState::rcdata
         : kind == xmp    ? HtmlState::raw_text
                          : HtmlState::plain_text;
}

void HtmlRenderer::open_foreign_element(const HtmlTag& tag, ElementKind kind) {
  using enum ElementKind;
  if (kind == foreign_root) add_separator(Separator::soft_wrap);
  if (kind == unknown || tag.is_self_closing()) return;
  if (kind == foreign_root) ++foreign_depth_;
  if (kind == script || kind == style) set_annotation(Annotation::code);
  if (kind == title || kind == foreign_description) set_annotation(Annotation::description);
  if (kind == foreign_text || kind == foreign_object) end_paragraph();
  if (kind == foreign_object) foreign_depth_ = 0;
  // SVG has no line breaks, so each line is a span with its own coordinates.
  if (kind == foreign_span && (tag.find_attribute("y") || tag.find_attribute("dy"))) {
    add_separator(Separator::soft_wrap);
  }
}

void HtmlRenderer::close_element(const HtmlElement& element) {
  using enum ElementKind;
  // No other tag is recognized inside a raw text element.
  const HtmlState closed_state = std::exchange(raw_text_state_, HtmlState::data);
  switch (element.kind) {
    case line_break:
      if (flow_ != nullptr) flow_->add_line_break();
      flush_deferred_text();
      break;
    case preformatted:
    case table:
    case block:
      if (!try_decrement(open_counts_[element.index])) break;
      if (element.kind == table) --table_depth_;
      if (element.kind == preformatted) --preformatted_depth_;
      [[fallthrough]];
    case paragraph:
      end_paragraph();
      break;
    case table_part:
      // A browser ignores these outside a table, but a fragment may be meant for one.
      if (table_depth_ > 0) return end_paragraph();
      add_separator(Separator::line);
      break;
    case replaced:
      add_separator(Separator::soft_wrap);
      break;
    case inert_template:
      if (try_decrement(template_depth_)) set_annotation(Annotation::none);
      break;
    case textarea:
    case xmp:
      if (closed_state == HtmlState::data || closed_state == HtmlState::whole_raw_text) break;
      --preformatted_depth_;
      end_paragraph();
      break;
    case foreign_root:
      if (!try_decrement(foreign_depth_)) break;
      set_annotation(Annotation::none);
      add_separator(Separator::soft_wrap);
      break;
    case foreign_object:
      foreign_depth_ = std::max<std::size_t>(foreign_depth_, 1);
      [[fallthrough]];
    case foreign_text:
      if (foreign_depth_ > 0) end_paragraph();
      break;
    case ruby_base:
    case ruby_text:
    case script:
    case style:
    case title:
    case fallback:
    case foreign_description:
      set_annotation(Annotation::none);
      break;
    default:
      break;
  }
}

void HtmlRenderer::read_attributes(const HtmlTag& tag, ElementKind kind) {
  using enum ElementKind;
  const bool is_inline = kind == unknown || kind == phrasing || kind == superscript;
  bool is_hidden = false;
  bool has_class = false;
  AttributeClassifier classifier(tag);
  for (HtmlAttributeReader reader(tag.attributes);
       const auto attribute = reader.read_attribute();) {
    is_hidden = is_hidden || (is_inline && is_hiding_attribute(*attribute));
    has_class = has_class || equal_ignoring_case(attribute->name, "class");
    const AttributeContent content = classifier.classify(*attribute);
    if (content != AttributeContent::none) defer_attribute(attribute->value, content);
  }
  if (!hidden_elements_.empty() ||
      (is_hidden && flow_ == &main_ && foreign_depth_ == 0 && !tag.is_self_closing())) {
    open_hidden_element(tag);
  } else if (flow_ == &main_ && (kind == unknown || equal_ignoring_case(tag.name, "span"))) {
    junctions_.add_start_tag(equal_ignoring_case(tag.name, "a"), has_class);
  }
}

void HtmlRenderer::defer_attribute(std::string_view value, AttributeContent content) {
  deferred_.add_separator(Separator::paragraph);
  if (content == AttributeContent::html && settings_.nesting_depth < max_nesting_depth) {
    defer_srcdoc(value);
  } else {
    const char opener = *(value.data() - 1);
    const bool is_quoted = opener == '"' || opener == '\'';
    decode_attribute_value(value, content == AttributeContent::url,
                           [&](std::string_view source, std::string_view text) {
                             TextOrigin origin = get_origin(source, source.data() == text.data());
                             if (!is_quoted) origin.escaper = &unquoted_value_escaper;
                             deferred_.append_collapsed(text, origin);
                           });
  }
  deferred_.add_separator(Separator::paragraph);
  flush_deferred_text();
}

/// `tag` starts a hidden element, or an element inside one.
void HtmlRenderer::open_hidden_element(const HtmlTag& tag) {
  if (hidden_elements_.size() < max_hidden_depth)
    hidden_elements_.push_back(tag.fold_name_prefix());
  if (flow_ == &main_) flow_ = &hidden_;
}

/// An end tag that matches no open element may close an ancestor, so it ends the hidden element.
void HtmlRenderer::close_hidden_element(const HtmlTag& tag) {
  while (!hidden_elements_.empty()) {
    const bool is_match = hidden_elements_.back() == tag.fold_name_prefix();
    hidden_elements_.pop_back();
    if (is_match) break;
  }
  if (hidden_elements_.empty()) end_hidden_text();
}

void HtmlRenderer::end_hidden_text() {
  hidden_elements_.clear();
  hidden_.add_separator(Separator::paragraph);
  if (flow_ == &hidden_) flow_ = &main_;
}

void HtmlRenderer::defer_srcdoc(std::string_view value) {
  std::string html;
  SourceMap html_map;
  decode_attribute_value(value, false, [&](std::string_view source, std::string_view text) {
    TextOrigin origin = get_origin(source, source.data() == text.data());
    origin.escaper = &srcdoc_escaper;
    if (settings_.has_map) append_segment(html_map, html.size(), text.size(), origin);
    html += text;
  });
  std::string text;
  SourceMap map;
  render_nested(html, 0, text, map);
  deferred_.append_paragraph(text, compose_source_maps(map, html_map));
}

void HtmlRenderer::render_nested(std::string_view html, std::uint64_t source_offset,
                                 std::string& text, SourceMap& map) const {
  Settings settings = settings_;
  settings.source_offset = source_offset;
  ++settings.nesting_depth;
  HtmlRenderer renderer(settings);
  renderer.render_chunk(html, true);
  renderer.take_output(text, map);
}

void HtmlRenderer::add_separator(Separator separator) {
  if (flow_ != nullptr) flow_->add_separator(separator);
}

void HtmlRenderer::end_paragraph() {
  if (!hidden_elements_.empty()) end_hidden_text();
  if (annotation_ != Annotation::none) set_annotation(Annotation::none);
  add_separator(Separator::paragraph);
  flush_deferred_text();
}

inline void HtmlRenderer::flush_deferred_text() {
  if (!main_.is_at_paragraph_start()) return;
  if (!deferred_.empty() && (flow_ == &main_ || deferred_.is_at_paragraph_start())) {
    main_.move_paragraph_from(deferred_);
  }
  if (!hidden_.empty() && hidden_elements_.empty()) main_.move_paragraph_from(hidden_);
  if (!other_readings_.empty()) main_.move_paragraph_from(other_readings_);
}

/// Also selects `flow_`, which depends on `template_depth_` as well.
void HtmlRenderer::set_annotation(Annotation annotation) {
  if (std::exchange(annotation_, annotation) != annotation || template_depth_ == 0) {
    deferred_.add_separator(Separator::paragraph);
  }
  if (annotation == Annotation::code) {
    flow_ = nullptr;
  } else if (annotation == Annotation::description || template_depth_ > 0) {
    flow_ = settings_.is_exhaustive ? &deferred_ : nullptr;
  } else if (annotation == Annotation::visible) {
    flow_ = &deferred_;
  } else {
    flow_ = hidden_elements_.empty() ? &main_ : &hidden_;
  }
  flush_deferred_text();
}

void HtmlRenderer::append_text(std::string_view text, const TextOrigin& origin) {
  if (flow_ == nullptr) return;
  track_junctions(text, origin);
  if (preformatted_depth_ > 0) return flow_->append_text(text, origin);
  flow_->append_collapsed(text, origin);
}

}  // namespace millrace

// Extracts the text that a reader of HTML sees. docs/web-pages.md has the rules.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/html/attribute_text.h"
#include "formats/html/html_elements.h"
#include "formats/html/html_tokenizer.h"
#include "formats/html/junction_tracker.h"
#include "formats/html/text_flow.h"
#include "formats/source_map.h"

namespace millrace {

/// Appends the text of `html`, a complete fragment in valid UTF-8, to `text`, with no separator
/// before or after it. `is_exhaustive` adds attribute text and fallback content. If `map` is not
/// null, appends segments without positions, whose source offsets count from the start of `html`.
void render_html(std::string_view html, bool is_exhaustive, std::string& text, SourceMap* map);

/// Escapes text for an element's content or a quoted attribute value.
extern const Escaper html_escaper;

/// Renders a document chunk by chunk, with counters in place of a tree. The output does not depend
/// on the chunk boundaries. Text outside the inline flow, such as an attribute's or a ruby
/// annotation, is deferred to the end of its paragraph, so that it never interrupts a phrase.
class HtmlRenderer {
 public:
  struct Settings {
    bool is_exhaustive = false;
    bool has_map = false;
    bool is_xml = false;              ///< An XML declaration also sets it.
    std::uint64_t source_offset = 0;  ///< Of the first chunk.
    unsigned nesting_depth = 0;       ///< In `srcdoc` attributes and fallback content.
  };

  explicit HtmlRenderer(const Settings& settings);

  HtmlRenderer(const HtmlRenderer&) = delete;
  HtmlRenderer& operator=(const HtmlRenderer&) = delete;

  /// Returns the size consumed, as `HtmlTokenizer::tokenize` does. `chunk` must not end inside a
  /// character or a CRLF.
  std::size_t render_chunk(std::string_view chunk, bool is_last);

  /// Sets the positions of the segments in `consumed`, the part of the last chunk that was
  /// consumed. Call it after every chunk or after none.
  void assign_positions(std::string_view consumed);

  /// Moves the output since the last call into `text` and `map`.
  void take_output(std::string& text, SourceMap& map);

  /// Returns a source offset below which no output remains to be taken.
  std::uint64_t get_source_end() const;

  /// Returns the memory that deferred text uses.
  std::size_t get_deferred_size() const;

  /// Whether the source has had a tag, a comment or a character reference.
  bool has_markup() const { return has_markup_; }

 private:
  friend class HtmlTokenizer;
  using Separator = TextFlow::Separator;

  /// An open element whose text is outside the inline flow.
  enum class Annotation : std::uint8_t { none, visible, description, code };

  // The tokenizer's sink.
  void on_text(std::string_view text);
  void on_spaces(std::string_view spaces);
  void on_null() {}
  void on_reference(std::string_view source, std::string_view text);
  void on_raw_text(std::string_view text);
  HtmlState on_start_tag(const HtmlTag& tag);
  void on_end_tag(const HtmlTag& tag);
  void on_comment(std::string_view prefix);
  bool allows_cdata() const { return foreign_depth_ > 0 || settings_.is_xml; }

  HtmlState open_element(const HtmlTag& tag, const HtmlElement& element);
  HtmlState open_raw_text_element(const HtmlTag& tag, ElementKind kind);
  void open_foreign_element(const HtmlTag& tag, ElementKind kind);
  void close_element(const HtmlElement& element);
  void read_attributes(const HtmlTag& tag, ElementKind kind);
  void defer_attribute(std::string_view value, AttributeContent content);
  void open_hidden_element(const HtmlTag& tag);
  void close_hidden_element(const HtmlTag& tag);
  void end_hidden_text();
  void defer_srcdoc(std::string_view value);
  void render_nested(std::string_view html, std::uint64_t source_offset, std::string& text,
                     SourceMap& map) const;

  void add_separator(Separator separator);
  void end_paragraph();
  void flush_deferred_text();
  void track_junctions(std::string_view text, const TextOrigin& origin);
  void set_annotation(Annotation annotation);
  void append_text(std::string_view text, const TextOrigin& origin);
  TextOrigin get_origin(std::string_view source, bool is_verbatim = true) const;

  Settings settings_;
  HtmlTokenizer tokenizer_;
  const char* chunk_ = nullptr;
  std::uint64_t chunk_offset_;
  SourcePosition chunk_position_;

  TextFlow main_;
  TextFlow deferred_;
  TextFlow hidden_;
  TextFlow other_readings_;
  TextFlow* flow_ = &main_;  ///< Null while text is not rendered.
  JunctionTracker junctions_{main_, other_readings_};

  /// The folded name prefixes of an open hidden inline element and of those that are open in it.
  std::vector<std::uint64_t> hidden_elements_;

  std::array<std::size_t, HtmlElementTable::max_element_count> open_counts_ = {};
  std::size_t preformatted_depth_ = 0;
  std::size_t table_depth_ = 0;
  std::size_t template_depth_ = 0;
  std::size_t foreign_depth_ = 0;
  Annotation annotation_ = Annotation::none;
  HtmlState raw_text_state_ = HtmlState::data;  ///< That of the open raw text element.
  bool has_markup_ = false;
  bool has_ended_ = false;
};

}  // namespace millrace

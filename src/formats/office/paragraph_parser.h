#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/office/text_parts.h"
#include "formats/xml/xml_parser.h"

namespace millrace {

/// The text of consecutive parts, whose positions count paragraphs as lines.
struct ParagraphText {
  /// Moves `addition` to the end of `content`, at `position`.
  void move_from(MappedString& addition);

  void start_next_paragraph() { position = {.line = position.line + 1}; }

  MappedString content;
  SourcePosition position;
  bool maps_source = false;
  bool is_paragraph_open = false;  ///< Whether the text so far lacks a final blank line.
};

/// Extracts the paragraphs of one part. Text that interrupts a paragraph, such as a text box, is
/// deferred to the paragraph's end, so that the runs around it join.
///
/// It matches elements by local name. That covers any prefix, the Strict and Transitional
/// namespaces, and the paragraphs and runs of DrawingML and Office Math.
class ParagraphParser final : public XmlParser {
 public:
  ParagraphParser(XmlOptions options, TextPart::Kind kind, TextScope scope, ParagraphText& output)
      : XmlParser(std::move(options)), kind_(kind), scope_(scope), output_(output) {}

  const std::string& get_root_name() const { return root_name_; }

 private:
  /// Adjacent runs join only if they are of the same kind.
  enum class RunKind : std::uint8_t { visible, deleted, hidden, field_code };

  /// The part itself, or a nested text box, phonetic guide or branch of AlternateContent.
  struct Frame {
    std::size_t get_memory_size() const {
      return text.get_memory_size() + deferred.get_memory_size() + choice_text.size();
    }

    MappedString text;
    MappedString deferred;
    RunKind last_kind = RunKind::visible;
    std::string choice_text;  ///< Of the AlternateContent that is open in this frame.
  };

  void start_element(std::string_view name, const XmlAttributes& attributes) override;
  void end_element(std::string_view name) override;
  void add_text(std::string_view text) override;

  void read_property(std::string_view name, const XmlAttributes& attributes);
  void read_attributes(std::string_view name, const XmlAttributes& attributes);
  void add_character(char character);

  /// Adds a space that does not shift the columns of the paragraph's text.
  void add_uncounted_space(MappedString& destination);
  void end_paragraph();
  void end_frame(bool is_alternative);

  /// Returns where the current run's text goes, or null if it is out of scope.
  MappedString* select_destination();
  void check_buffered_size();

  TextPart::Kind kind_;
  TextScope scope_;
  ParagraphText& output_;
  std::string root_name_;

  std::vector<Frame> frames_ = std::vector<Frame>(1);
  std::size_t outer_frames_size_ = 0;  ///< The memory of all but the last.

  /// The depth of the outermost open element of each kind, or 0.
  std::size_t properties_depth_ = 0;
  std::size_t deletion_depth_ = 0;
  std::size_t skipped_depth_ = 0;

  bool is_in_text_ = false;
  bool is_field_code_ = false;
  bool is_run_hidden_ = false;
  bool is_run_superscript_ = false;
  bool follows_superscript_ = false;
  bool is_in_paragraph_properties_ = false;
  bool is_paragraph_mark_deleted_ = false;
};

}  // namespace millrace

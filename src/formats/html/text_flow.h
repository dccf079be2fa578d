#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/source_map.h"

namespace millrace {

/// The source of a run of text.
struct TextOrigin {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  const Escaper* escaper = nullptr;
  bool is_verbatim = true;
};

/// Appends a segment for `text_size` bytes at `text_offset`, or extends the last one.
void append_segment(SourceMap& map, std::uint64_t text_offset, std::uint64_t text_size,
                    const TextOrigin& origin);

/// Returns the map through an intermediate text: `outer` leads to that text, and `inner` from it to
/// the source. The escapers are those of `inner`.
SourceMap compose_source_maps(const SourceMap& outer, const SourceMap& inner);

/// Builds text in which white space collapses as CSS specifies, with its SourceMap. A separator is
/// written only when text follows it, and only the strongest of consecutive separators.
class TextFlow {
 public:
  enum class Separator : std::uint8_t {
    none,
    before_digit,  ///< A space if a digit follows.
    space,
    soft_wrap,  ///< A space, except between two CJK characters.
    line,
    paragraph,
    start,  ///< No text has been written yet.
  };

  TextFlow(bool is_exhaustive, bool has_map) : is_exhaustive_(is_exhaustive), has_map_(has_map) {}

  void add_separator(Separator separator) { pending_ = std::max(pending_, separator); }

  /// Adds a space that has no source.
  void add_generated_space() {
    pending_space_ = {};
    add_separator(Separator::space);
  }

  void add_line_break() {
    add_separator(pending_ == Separator::line ? Separator::paragraph : Separator::line);
  }

  /// Adds the collapsible white space `spaces`. Only a leading U+0020 can be edited.
  void add_spaces(std::string_view spaces, const TextOrigin& origin) {
    if (has_map_ && pending_ < Separator::space) {
      const bool is_editable = spaces.front() == ' ' && origin.is_verbatim;
      pending_space_ = {.source_offset = origin.offset,
                        .source_size = is_editable ? 1U : 0U,
                        .escaper = origin.escaper};
    }
    const bool has_line_end =
        std::ranges::any_of(spaces, [](char byte) { return byte == '\n' || byte == '\r'; });
    add_separator(has_line_end ? Separator::soft_wrap : Separator::space);
  }

  /// Appends `text`, which must not be empty, with any white space that it has.
  void append_text(std::string_view text, const TextOrigin& origin) {
    if (pending_ != Separator::none) write_separator(text);
    if (has_map_) append_segment(map_, text_.size(), text.size(), origin);
    text_ += text;
  }

  /// Appends `text` and collapses its white space. It is verbatim, or one character reference.
  void append_collapsed(std::string_view text, const TextOrigin& origin);

  /// Appends the text of another flow as a paragraph of its own.
  void append_paragraph(std::string_view text, const SourceMap& map);

  /// Appends all of `other` as a paragraph, and clears it.
  void move_paragraph_from(TextFlow& other);

  /// Appends the last `size` bytes of `other`.
  void append_suffix(const TextFlow& other, std::size_t size);

  /// Returns the size of the word that the next text may continue, up to `max_word_size`.
  std::size_t measure_open_word() const;

  /// Moves the text and map so far, except the last `kept_size` bytes, into `text` and `map`. Later
  /// offsets count from 0 again.
  void take_output(std::string& text, SourceMap& map, std::size_t kept_size = 0);

  /// Adds the segments from `source_offset` on, whose positions the caller sets, to `segments`.
  void collect_segments(std::uint64_t source_offset, std::vector<SourceSegment*>& segments);

  /// Returns the lowest source offset of the text that has not been taken, or UINT64_MAX.
  std::uint64_t get_min_source_offset() const;

  std::size_t get_memory_size() const { return text_.size() + map_.size() * sizeof(SourceSegment); }
  bool is_at_paragraph_start() const { return pending_ >= Separator::paragraph; }
  bool has_pending_separator() const { return pending_ != Separator::none; }
  bool empty() const { return text_.empty(); }
  void reserve(std::size_t size) { text_.reserve(size); }

 private:
  static constexpr std::size_t max_word_size = 256;

  void write_separator(std::string_view next_text);
  void write_soft_wrap(std::string_view next_text);
  int get_last_code_point() const;
  bool has_editable_space() const {
    return pending_ == Separator::space && pending_space_.source_size != 0;
  }

  bool is_exhaustive_;
  bool has_map_;
  std::string text_;
  SourceMap map_;
  Separator pending_ = Separator::start;
  SourceSegment pending_space_;
  int last_taken_code_point_ = 0;
};

}  // namespace millrace

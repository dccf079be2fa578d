// The relation between extracted text and its source, for locating text and for editing a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/document.h>

namespace millrace {

/// Replaces the bytes `[begin, end)`.
struct Edit {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string text;

  /// Whether `text` has one ASCII byte for each replaced character. If the range is not contiguous
  /// in the source, each part of a mask gets its own share, and any other text goes to the first.
  bool is_mask = false;
};

/// Converts ordered, disjoint edits of a document's text to ordered edits of its file, whose
/// offsets count after decompression and decoding. Valid only in `TextMode::aligned`.
using EditTranslator = std::function<void(std::vector<Edit>& edits)>;

/// Returns `text` as it must be written in the source.
using Escaper = std::function<std::string(std::string_view text)>;

/// Text that is contiguous in the source.
struct SourceSegment {
  std::uint64_t text_end() const { return text_offset + text_size; }

  std::uint64_t text_offset = 0;
  std::uint64_t text_size = 0;
  std::uint64_t source_offset = 0;
  std::uint64_t source_size = 0;

  /// Whether the text is the source's bytes. Any other segment, such as a character reference, is
  /// rewritten whole if a part of it is edited.
  bool is_verbatim = true;

  const Escaper* escaper = nullptr;  ///< Null if any text can be written as it is.
  SourcePosition position = {};      ///< Of its start. Only a MappedText needs it.
};

/// Ordered by `text_offset`, and disjoint in the text. The source offsets may be in any order. Text
/// between segments, such as a separator of paragraphs, has no source and is never edited.
using SourceMap = std::vector<SourceSegment>;

/// Implements EditTranslator. `text` starts at the offset `text_offset`, and covers all of `map`.
void translate_edits(const SourceMap& map, std::string_view text, std::uint64_t text_offset,
                     std::vector<Edit>& edits);

/// Returns the position after `text`, which starts at `start`. Neither end may lie inside a CRLF.
SourcePosition advance_position(SourcePosition start, std::string_view text);

/// Sets the `position` of each segment. They lie in `source`, which starts at `source_offset` and
/// at `start`.
void assign_positions(std::span<SourceSegment> segments, std::string_view source,
                      std::uint64_t source_offset, SourcePosition start);

/// The only implementation of SourceLocator. It loads its map on first use, since most text has no
/// hit. Not thread-safe.
class MappedText final : public SourceLocator {
 public:
  struct Content {
    std::string text;
    std::uint64_t text_offset = 0;
    SourceMap map;
  };

  explicit MappedText(std::function<Content()> load) : load_(std::move(load)) {}

  SourcePosition locate(std::uint64_t offset) const override;
  void translate_edits(std::vector<Edit>& edits) const;

 private:
  /// The last result, from which a later offset in the same segment continues.
  struct Cursor {
    const SourceSegment* segment = nullptr;
    std::uint64_t offset = 0;
    SourcePosition position;
  };

  const Content& get_content() const;

  std::function<Content()> load_;
  mutable std::optional<Content> content_;
  mutable Cursor cursor_;
};

}  // namespace millrace

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/source_map.h"

namespace millrace {

/// Text that is built together with its SourceMap. The map stays empty if no segment is given.
struct MappedString {
  /// Appends `value`, whose source is `segment`, and sets the segment's text range.
  void append(std::string_view value, SourceSegment segment);

  /// Appends the range `[begin, end)` of `other`, which must not divide a segment that is edited
  /// whole.
  void append(const MappedString& other, std::size_t begin = 0,
              std::size_t end = std::string::npos);

  /// Ends non-empty text with a blank line, which no phrase spans.
  void separate();

  /// Appends `other` between blank lines, unless it is empty.
  void append_separately(const MappedString& other);

  void clear() {
    text.clear();
    map.clear();
  }

  std::size_t get_memory_size() const { return text.size() + map.size() * sizeof(SourceSegment); }

  std::string text;
  SourceMap map;
};

/// Finds the source of ranges of a MappedString. Ascending ranges take linear time in total.
class SegmentSlicer {
 public:
  explicit SegmentSlicer(const MappedString& source) : source_(source) {}

  /// Returns the part within the text range `[begin, end)` of the first segment that overlaps it.
  /// Its `text_size` is 0 if there is none.
  SourceSegment slice_first(std::size_t begin, std::size_t end);

  /// Appends the text range `[begin, end)` to `out`.
  void copy_range(std::size_t begin, std::size_t end, MappedString& out);

 private:
  const MappedString& source_;
  const SourceSegment* segment_ = nullptr;  ///< Contains `offset_`, which is at `position_`.
  std::size_t offset_ = 0;
  SourcePosition position_;
};

}  // namespace millrace

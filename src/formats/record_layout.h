// Where records lie in their file, so that it can be divided into copies with some records each.
#pragma once

#include <cstdint>
#include <memory>

namespace millrace {

class ByteStream;

/// The bytes `[begin, end)` of a file's decoded text, with offsets as in an Edit. Omitting them
/// leaves the file well-formed. Text in no range, such as a header, belongs in every copy.
struct RecordRange {
  bool is_empty() const { return begin == end; }

  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  /// The size of a leading separator, such as a comma, which the first record of a list omits.
  std::uint64_t separator_size = 0;
};

/// Whoever uses it resets it, so a format that is copied only as a whole can ignore it.
struct RecordLayout {
  /// Set by the BlockParser before it emits each record that can be copied separately.
  RecordRange range;

  /// Set by the BlockReader if, in each block of the file, the bytes up to the end of the body are
  /// the next part of the decoded text, and every document has a range.
  bool is_verbatim = false;
  bool is_last_block = false;

  /// Set with `is_verbatim` in the first block only: the stream that `open_text` returned.
  std::shared_ptr<const ByteStream> text;
};

}  // namespace millrace

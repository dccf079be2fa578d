#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "formats/input_format.h"

namespace millrace {

/// A block of complete records, as valid UTF-8.
class RecordBlock {
 public:
  /// `valid_text` is the body of `block`, or a copy in which invalid sequences are replaced.
  RecordBlock(Block& block, std::span<char> valid_text, const DocumentCallback& callback)
      : text(valid_text), on_document(callback), block_(block) {}

  std::uint64_t get_file_offset() const { return block_.file_offset; }
  std::uint64_t get_first_line() const { return *block_.first_line; }
  bool is_last() const { return block_.record_layout.is_last_block; }

  /// Declares the range of `text` that holds the next record. Call it before overwriting the range.
  void set_record_range(RecordRange range);

  const std::span<char> text;  ///< Padded. Each record may be overwritten.
  const DocumentCallback& on_document;

 private:
  std::size_t find_source_offset(std::size_t offset);

  Block& block_;
  std::size_t text_offset_ = 0;    ///< The last argument of `find_source_offset`.
  std::size_t source_offset_ = 0;  ///< Its result.
};

/// How the UTF-8 text of one file divides into records.
class RecordSyntax {
 public:
  virtual ~RecordSyntax() = default;

  /// Called first. Returns the size of what precedes the records. After an exception it is called
  /// again with a longer `prefix`, if the file and the record size limit allow one. If they do, it
  /// may also return nothing to get one.
  virtual std::optional<std::size_t> read_header(std::string_view prefix, bool is_whole_file) = 0;

  /// Returns the size of the complete records at the start of `text`, which may end anywhere. They
  /// form the next block. It runs under the reader's lock, for each block but the last.
  virtual std::size_t measure_complete_records(PaddedView text, std::uint64_t file_offset) = 0;

  /// Emits the records of `block`. Thread-safe.
  virtual BlockStats parse(RecordBlock& block) = 0;

  /// Returns the end of the error message about a record over the size limit.
  virtual std::string_view get_long_record_hint() const { return ""; }

  /// Called once every block is parsed, for checks of the whole file.
  virtual void finish() const {}
};

/// Returns a reader that cuts the file into blocks of complete records.
std::unique_ptr<BlockReader> open_records(const OpenRequest& request,
                                          std::unique_ptr<RecordSyntax> syntax);

}  // namespace millrace

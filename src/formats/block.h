// A BlockReader cuts one input into Blocks, sequentially. Workers then parse them in parallel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/document.h>

#include "base/numbers.h"
#include "formats/input_source.h"
#include "formats/record_layout.h"
#include "formats/source_map.h"

namespace millrace {

class BlockParser;

/// A range of one input, not yet validated as text. A worker reuses one Block for all its reads.
struct Block {
  PaddedView body() const { return bytes.view().slice(body_offset, body_size); }

  /// Whether the body and its margins are valid UTF-8. Throws if not, unless bad bytes are
  /// replaced.
  bool validate_utf8() const;

  /// Overwrites each invalid byte of the body and its margins with `filler`.
  void overwrite_invalid_utf8(char filler);

  InputSource source;
  std::shared_ptr<BlockParser> parser;

  Buffer bytes;  ///< The body with its margins.
  std::size_t body_offset = 0;
  std::size_t body_size = 0;
  Lines::Margins margins;

  std::uint64_t file_offset = 0;      ///< Of the body.
  std::uint64_t document_offset = 0;  ///< The same, excluding a byte order mark.
  std::uint64_t source_end = 0;  ///< No later block has text from a file offset below this one.
  std::optional<std::uint64_t> first_line;  ///< Known only if the file was read from its start.
  std::uint64_t line_count = 0;             ///< The number of lines that end in the body.

  RecordLayout record_layout;

  std::uint64_t stored_size = 0;        ///< The bytes read, before decompression and decoding.
  std::uint64_t replacement_count = 0;  ///< Invalid sequences that decoding has replaced.
};

struct BlockLimits {
  std::size_t size = 256 * kib;  ///< Small enough to stay in cache between reading and mapping.
  std::size_t margin = 0;
  std::size_t max_record_size = 0;  ///< Also limits a run of plain text that cannot be cut.
};

/// A mapper's `cut`.
using Cut = std::function<std::size_t(std::string_view text)>;

/// Workers call it under a lock, so it leaves as much work as possible to the BlockParser.
class BlockReader {
 public:
  virtual ~BlockReader() = default;

  /// Refills `block`, or returns false at the end of the input.
  virtual bool read_block(Block& block, const Cut& cut) = 0;
};

struct BlockStats {
  std::uint64_t record_count = 0;         ///< As Hadoop counts them: in plain text, lines.
  std::uint64_t document_count = 0;       ///< Of those that start in the block.
  std::uint64_t missing_field_count = 0;  ///< Records that have none of the named fields.
  std::uint64_t replacement_count = 0;    ///< Invalid sequences that parsing has replaced.
};

/// Receives a whole record, or one range of a file that is a single document. Both arguments are
/// valid until the call returns. `translate` is empty if the source cannot be edited.
using DocumentCallback = std::function<void(const Lines& text, const EditTranslator& translate)>;

/// Extracts the documents from the blocks of one input. Thread-safe.
class BlockParser {
 public:
  virtual ~BlockParser() = default;

  /// May overwrite `block.bytes`. Call it exactly once for each block.
  virtual BlockStats parse(Block& block, const DocumentCallback& on_document) = 0;
};

}  // namespace millrace

// The reader of every format whose file is one document, with text that must be extracted.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "formats/input_format.h"
#include "formats/source_map.h"

namespace millrace {

/// A consecutive part of a document's text.
struct TextPiece {
  std::string text;  ///< Valid UTF-8, with a blank line between parts that no phrase may span.

  /// Returns the map of `text`, with positions, and with text offsets from the start of the piece.
  /// It must be set if `InputSource::needs_source_map`. It may be called more than once, from any
  /// thread, and after the extractor has been destroyed.
  std::function<SourceMap()> get_source_map;

  std::uint64_t source_end = 0;         ///< No later piece maps to an offset below this one.
  std::uint64_t replacement_count = 0;  ///< Invalid sequences that extraction has replaced.
};

class TextExtractor {
 public:
  virtual ~TextExtractor() = default;

  /// Fills the empty `piece` from about one block of the source. Returns false if that piece is the
  /// last. Any piece may be empty.
  virtual bool extract_piece(TextPiece& piece) = 0;
};

/// Returns a reader that cuts the extracted text into blocks, as if it were a plain text file.
std::unique_ptr<BlockReader> open_extracted_text(const OpenRequest& request,
                                                 std::unique_ptr<TextExtractor> extractor);

}  // namespace millrace

#pragma once

#include <cstddef>
#include <cstdint>

#include <millrace/document.h>

#include "text/tokenizer/embedded_tables.h"

namespace millrace {

/// A text offset between words, and the end of the token offsets written so far.
struct WordCursor {
  std::size_t position;
  std::uint32_t* out;
};

namespace simd {

/// Writes token offsets by UAX #29 while the text consists of ASCII, letters with their marks, and
/// separators, or until the output reaches `output_limit`. May write 80 offsets past that limit,
/// and may make no progress.
WordCursor scan_spaced_words(PaddedView text, const WordClassTable& word_classes, WordCursor from,
                             const std::uint32_t* output_limit);

}  // namespace simd
}  // namespace millrace

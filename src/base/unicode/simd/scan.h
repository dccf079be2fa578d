#pragma once

#include <cstddef>

#include <millrace/detail/tokenizer.h>
#include <millrace/document.h>

#include "base/unicode/separators.h"

/// SIMD kernels. Each is compiled for several instruction sets and dispatched at run time.
namespace millrace::simd {

/// Tokenizer::advance for the runs between separators.
std::size_t scan_fields(detail::TokenScan& scan, const Separators& separators);

/// Tokenizer::advance for the runs of ASCII letters.
std::size_t scan_letters(detail::TokenScan& scan);

/// Tokenizer::advance for lines.
std::size_t scan_lines(detail::TokenScan& scan);

/// Returns the number of LF, CRLF and lone CR line ends in `text`.
std::size_t count_line_ends(PaddedView text);

/// Returns the name of the instruction set in use, such as "AVX2".
const char* get_target_name();

}  // namespace millrace::simd

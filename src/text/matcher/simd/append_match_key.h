#pragma once

#include <cstddef>

#include "text/matcher/key_code_table.h"
#include "text/matcher/match_key_buffer.h"

namespace millrace::simd {

/// Writes the tokens that start in `text[begin, end)`, preceded by the rest of a word if `in_word`.
/// Returns their end in `out`, and may overwrite 64 entries after it.
phrases::MatchKeyBuffer::Arrays append_match_key(const char* text, std::size_t begin,
                                                 std::size_t end, bool in_word,
                                                 phrases::KeyCodeTable code_table,
                                                 phrases::MatchKeyBuffer::Arrays out);

}  // namespace millrace::simd

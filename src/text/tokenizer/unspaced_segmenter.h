// Segments unspaced scripts other than Han. The result always equals that of ICU's word iterator; a
// ScriptRun takes a faster path through a copy of ICU's dictionaries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace millrace {

/// `token_offsets` contains the start and end offsets of units in padded `text`. Appends them to
/// `word_offsets`, splitting each unit that contains letters of an unspaced script into words.
void segment_unspaced_units(const char* text, std::span<const std::uint32_t> token_offsets,
                            std::vector<std::uint32_t>& word_offsets);

}  // namespace millrace

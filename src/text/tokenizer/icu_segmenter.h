#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace millrace {

/// Appends the start and end, plus `offset`, of each word that ICU finds in `text`.
void append_icu_words(std::string_view text, std::size_t offset,
                      std::vector<std::uint32_t>& token_offsets);

}  // namespace millrace

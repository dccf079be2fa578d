// Finds the words that tags divide. A word is a run of letters and digits of a script that puts
// spaces between words.
#pragma once

#include <cstddef>
#include <string_view>

namespace millrace {

/// These return the size of that character of `text` if it is part of a word, and otherwise 0.
std::size_t measure_first_word_character(std::string_view text);
std::size_t measure_last_word_character(std::string_view text);

/// Returns the start of the word that ends at `offset`, or `offset` if there is none.
std::size_t find_word_begin(std::string_view text, std::size_t offset);

/// Returns the end of the word that starts at `offset`, or `offset` if there is none.
std::size_t find_word_end(std::string_view text, std::size_t offset);

}  // namespace millrace

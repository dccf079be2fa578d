// Extracts ICU's data for the unspaced scripts other than Han at build time.
#pragma once

#include <vector>

#include "text/tokenizer/script_run.h"
#include "text/tokenizer/trie.h"

namespace millrace {

std::vector<LetterProperties> read_icu_letters();

/// Return the dictionary words that are valid ScriptRuns. The values of kana words are costs.
std::vector<TrieEntry> read_icu_kana_words(LetterTable letters);
std::vector<TrieEntry> read_icu_southeast_asian_words(LetterTable letters);

}  // namespace millrace

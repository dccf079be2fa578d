#pragma once

#include "text/tokenizer/script_run.h"
#include "text/tokenizer/trie.h"

namespace millrace {

/// Segments Thai, Lao, Khmer and Burmese by longest match in `words` with two words of lookahead.
/// The rules and thresholds reproduce ICU's boundaries.
void segment_southeast_asian(ScriptRun run, Trie words, LetterTable letters, WordLengths& lengths);

}  // namespace millrace

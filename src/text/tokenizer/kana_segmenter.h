#pragma once

#include "text/tokenizer/script_run.h"
#include "text/tokenizer/trie.h"

namespace millrace {

/// Writes the minimum-cost segmentation of `run` to `lengths`. The values of `words` are costs.
void segment_kana(ScriptRun run, Trie words, WordLengths& lengths);

}  // namespace millrace

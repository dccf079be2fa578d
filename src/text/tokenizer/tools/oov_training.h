#pragma once

#include <vector>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/oov_model.h"
#include "text/tokenizer/tools/lexicon.h"

namespace millrace {

/// Estimates the roles of each symbol of `dictionary` from the names in `lexicon`.
std::vector<CharacterRoles> train_oov_model(const Lexicon& lexicon, const Dictionary& dictionary);

}  // namespace millrace

#pragma once

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/punctuated_words.h"

namespace millrace {

/// The tables of a UserDictionary.
struct CompiledUserDictionary {
  CompiledDictionary words;
  PunctuatedWords punctuated_words;
};

}  // namespace millrace

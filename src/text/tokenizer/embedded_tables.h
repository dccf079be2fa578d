// The tables that tools/compile_tables.cpp generates during the build. They are linked as read-only
// data, so they need no initialization and only the pages that are accessed become resident.
#pragma once

#include <span>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/oov_model.h"
#include "text/tokenizer/script_run.h"
#include "text/tokenizer/word_class.h"

namespace millrace {

/// Maps a code point to its WordClass.
class WordClassTable {
 public:
  WordClassTable();

  WordClass operator()(char32_t character) const {
    if (character < code_point_table_size) [[likely]] {
      return table_[character];
    }
    // U+E0000 to U+E0FFF are tags and variation selectors.
    return character >> 12 == 0xE0 ? WordClass::mark : WordClass::separator;
  }

 private:
  std::span<const WordClass> table_;
};

/// Returns the Chinese words that tools/lexicon.cpp selects.
Dictionary get_standard_dictionary();

/// Returns the roles of each symbol of the standard dictionary. Symbol 0 has none.
std::span<const CharacterRoles> get_character_roles();

/// Return ICU's dictionaries. Their keys are ScriptRuns.
Trie get_kana_words();
Trie get_southeast_asian_words();

LetterTable get_unspaced_letters();

}  // namespace millrace

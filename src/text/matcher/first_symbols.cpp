#include "text/matcher/first_symbols.h"

#include <cstdint>
#include <string>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::phrases {
namespace {

std::string encode_utf8(char32_t character) {
  std::string bytes;
  unicode::append_character(character, bytes);
  return bytes;
}

}  // namespace

TeddyMasks find_first_symbols(const PhraseTable& table) {
  TeddyMasks masks;
  for (const std::uint32_t phrase_id : table.phrase_ids()) {
    const Phrase& phrase = table.get_phrase(phrase_id);
    if (phrase.key_size != 0) continue;
    masks.add(encode_utf8(unicode::fold_loose(unicode::decode_character(phrase.folded().data()))));
  }
  for (const char32_t variant : unicode::get_variants()) {
    unicode::for_each_folded(variant, [&](char32_t folded) {
      if (table.find(PhraseTable::hash_symbol(folded)) != 0) masks.add(encode_utf8(variant));
    });
  }
  return masks;
}

}  // namespace millrace::phrases

#include "text/tokenizer/embedded_tables.h"

#include <string_view>

namespace millrace {
namespace embedded {

std::string_view word_classes();
std::string_view han_symbols();
std::string_view non_han_symbols();
std::string_view han_words();
std::string_view character_roles();
std::string_view unspaced_letters();
std::string_view kana_words();
std::string_view southeast_asian_words();

}  // namespace embedded

namespace {

template <class T>
std::span<const T> as_span(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace

WordClassTable::WordClassTable() : table_(as_span<WordClass>(embedded::word_classes())) {}

Dictionary get_standard_dictionary() {
  return {.han_symbols = as_span<std::uint16_t>(embedded::han_symbols()),
          .non_han_symbols = as_span<TrieNode>(embedded::non_han_symbols()),
          .words = as_span<TrieNode>(embedded::han_words())};
}

std::span<const CharacterRoles> get_character_roles() {
  return as_span<CharacterRoles>(embedded::character_roles());
}

LetterTable get_unspaced_letters() {
  return as_span<LetterProperties>(embedded::unspaced_letters());
}

Trie get_kana_words() {
  return as_span<TrieNode>(embedded::kana_words());
}

Trie get_southeast_asian_words() {
  return as_span<TrieNode>(embedded::southeast_asian_words());
}

}  // namespace millrace

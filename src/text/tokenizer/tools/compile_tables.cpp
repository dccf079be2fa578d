// Build tool that writes the tables of embedded_tables.h.
#include <cstdio>
#include <exception>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/script_run.h"
#include "text/tokenizer/tools/icu_dictionaries.h"
#include "text/tokenizer/tools/lexicon.h"
#include "text/tokenizer/tools/oov_training.h"
#include "text/tokenizer/word_class.h"

namespace millrace {
namespace {

template <class T>
void write_table(const std::string& path, std::span<const T> table) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(table.data()),
             static_cast<std::streamsize>(table.size_bytes()));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void compile_tables(const Lexicon::Paths& paths, const std::string& output_directory) {
  std::vector<WordClass> classes(code_point_table_size);
  for (char32_t character = 0; character < code_point_table_size; ++character) {
    classes[character] = derive_word_class(character);
  }
  write_table<WordClass>(output_directory + "/word_classes", classes);

  // Frequent words come last, so they override their rarer variants and get the smallest symbols,
  // which packs the hottest trie nodes into few cache lines.
  const Lexicon lexicon(paths);
  const CompiledDictionary dictionary(lexicon.select_words());
  write_table<CharacterRoles>(output_directory + "/character_roles",
                              train_oov_model(lexicon, dictionary.view()));
  write_table(output_directory + "/han_symbols", dictionary.view().han_symbols);
  write_table(output_directory + "/non_han_symbols", dictionary.view().non_han_symbols);
  write_table(output_directory + "/han_words", dictionary.view().words);

  const std::vector<LetterProperties> letters = read_icu_letters();
  write_table<LetterProperties>(output_directory + "/unspaced_letters", letters);
  write_table<TrieNode>(output_directory + "/kana_words",
                        build_trie(read_icu_kana_words(letters), LetterProperties::limit));
  write_table<TrieNode>(
      output_directory + "/southeast_asian_words",
      build_trie(read_icu_southeast_asian_words(letters), LetterProperties::limit));
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  try {
    if (argc != 5) {
      throw std::runtime_error(
          "usage: compile_tables JIEBA_DICTIONARY CUTWORD_DIRECTORY EVERYDAY_WORDS "
          "OUTPUT_DIRECTORY");
    }
    millrace::compile_tables({argv[1], argv[2], argv[3]}, argv[4]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

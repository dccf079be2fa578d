#include "text/tokenizer/tools/icu_dictionaries.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <unicode/bytestrie.h>
#include <unicode/ucharstrie.h>
#include <unicode/udata.h>
#include <unicode/uniset.h>

#include "base/messages.h"

namespace millrace {
namespace {

using enum LetterProperties::Script;

/// The character sets of ICU's dictionary break engines.
struct ScriptSets {
  LetterProperties::Script script;
  const char* dictionary;
  const char16_t* letters;
  const char16_t* word_starts;
  const char16_t* non_final;
};

constexpr ScriptSets southeast_asian_scripts[] = {
    {thai, "thaidict", u"[:Thai:]", u"[\u0E01-\u0E2E\u0E40-\u0E44]", u"[\u0E31\u0E40-\u0E44]"},
    {lao, "laodict", u"[:Laoo:]", u"[\u0E81-\u0EAE\u0EC0-\u0EC4\u0EDC\u0EDD]", u"[\u0EC0-\u0EC4]"},
    {khmer, "khmerdict", u"[:Khmr:]", u"[\u1780-\u17B3]", u"[\u17D2]"},
    {burmese, "burmesedict", u"[:Mymr:]", u"[\u1000-\u102A]", u"[]"},
};

/// The full-width kana that normalization does not change.
constexpr const char16_t* normalized_kana = u"[ぁ-ゖゝゞァ-ヺー-ヾ]";

void check_icu_status(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::input, "cannot read ICU's data: {}", u_errorName(status));
  }
}

icu::UnicodeSet make_unicode_set(const char16_t* pattern) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet set(pattern, status);
  check_icu_status(status);
  return set;
}

/// Throws unless `info` describes the only format that DictionaryFile parses: "Dict", version 1.0.
void validate_dictionary_format(const char* name, const UDataInfo& info) {
  const std::string_view format(reinterpret_cast<const char*>(info.dataFormat), 4);
  if (format == "Dict" && info.formatVersion[0] == 1 && info.formatVersion[1] == 0) return;
  fail(Error::Kind::input,
       "ICU's {}.dict has data format \"{}\" {}.{}, but icu_dictionaries.cpp parses only \"Dict\" "
       "1.0; update the parser, or build with an ICU release that uses that format",
       name, format, info.formatVersion[0], info.formatVersion[1]);
}

/// A dictionary file of ICU's break iterators. ICU has no API that enumerates one, so this class
/// parses the file's private header and iterates over its trie.
class DictionaryFile {
 public:
  explicit DictionaryFile(const char* name) {
    UErrorCode status = U_ZERO_ERROR;
    data_.adoptInstead(udata_open(U_ICUDATA_ALIAS "-brkitr", "dict", name, &status));
    check_icu_status(status);
    UDataInfo info{};
    info.size = sizeof info;
    udata_getInfo(data_.getAlias(), &info);
    validate_dictionary_format(name, info);
    std::memcpy(&header_, get_data(), sizeof header_);
  }

  /// Appends the words that consist only of letters of `script`.
  void append_words(LetterTable letters, LetterProperties::Script script,
                    std::vector<TrieEntry>& entries) const {
    const auto append_if_in_script = [&](const std::u16string& word, std::int32_t value) {
      const auto is_in_script = [&](char16_t c) {
        return c < LetterProperties::limit && letters[c].script == script;
      };
      if (std::ranges::all_of(word, is_in_script))
        entries.push_back({word, static_cast<std::uint16_t>(value)});
    };
    const char* const trie = get_data() + header_.trie_offset;
    UErrorCode status = U_ZERO_ERROR;
    if ((header_.trie_type & 7) == 0) {
      for (icu::BytesTrie::Iterator words(trie, 0, status); words.next(status) != 0;) {
        append_if_in_script(decode_bytes(words.getString()), words.getValue());
      }
    } else {
      icu::UCharsTrie::Iterator words(reinterpret_cast<const char16_t*>(trie), 0, status);
      while (words.next(status) != 0) {
        const icu::UnicodeString& word = words.getString();
        append_if_in_script({word.getBuffer(), word.getBuffer() + word.length()}, words.getValue());
      }
    }
    check_icu_status(status);
  }

 private:
  struct Header {
    std::int32_t trie_offset;
    std::int32_t sizes[3];
    std::int32_t trie_type;  ///< In the low bits: 0 for bytes, 1 for UTF-16.
    std::int32_t transform;  ///< In the low bits: the code point of byte 0.
  };

  const char* get_data() const {
    return static_cast<const char*>(udata_getMemory(data_.getAlias()));
  }

  std::u16string decode_bytes(icu::StringPiece bytes) const {
    std::u16string word;
    for (const unsigned char byte : std::string_view(bytes.data(), bytes.size())) {
      word += static_cast<char16_t>(header_.transform + byte);
    }
    return word;
  }

  icu::LocalUDataMemoryPointer data_;
  Header header_{};
};

}  // namespace

std::vector<LetterProperties> read_icu_letters() {
  std::vector<LetterProperties> letters(LetterProperties::limit);
  const icu::UnicodeSet table_range(0, LetterProperties::limit - 1);
  const icu::UnicodeSet unspaced =
      make_unicode_set(u"[[[:L:][:M:]]&[:Line_Break=SA:]]").retainAll(table_range);
  const icu::UnicodeSet marks = make_unicode_set(u"[:M:]");
  for (const ScriptSets& sets : southeast_asian_scripts) {
    const icu::UnicodeSet members = make_unicode_set(sets.letters).retainAll(unspaced);
    const icu::UnicodeSet word_starts = make_unicode_set(sets.word_starts);
    const icu::UnicodeSet non_final = make_unicode_set(sets.non_final);
    for (std::int32_t i = 0; i < members.size(); ++i) {
      const UChar32 c = members.charAt(i);
      letters[c] = {sets.script, marks.contains(c) != 0, word_starts.contains(c) != 0,
                    non_final.contains(c) == 0};
    }
  }
  const icu::UnicodeSet members = make_unicode_set(normalized_kana);
  for (std::int32_t i = 0; i < members.size(); ++i) letters[members.charAt(i)].script = kana;
  return letters;
}

std::vector<TrieEntry> read_icu_kana_words(LetterTable letters) {
  std::vector<TrieEntry> entries;
  DictionaryFile("cjdict").append_words(letters, kana, entries);
  return entries;
}

std::vector<TrieEntry> read_icu_southeast_asian_words(LetterTable letters) {
  std::vector<TrieEntry> entries;
  for (const ScriptSets& sets : southeast_asian_scripts) {
    DictionaryFile(sets.dictionary).append_words(letters, sets.script, entries);
  }
  return entries;
}

}  // namespace millrace

#include "text/tokenizer/icu_segmenter.h"

#include <memory>

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utext.h>

#include "base/messages.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

void check_icu_status(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::limit, "ICU cannot find word boundaries: {}", u_errorName(status));
  }
}

std::unique_ptr<icu::BreakIterator> make_word_iterator() {
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> iterator(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  check_icu_status(status);
  // ICU selects a dictionary by the first character of a run. The prolonged sound mark has no
  // script, and gets the Japanese dictionary only if the iterator has already loaded it.
  const icu::UnicodeString kana(u"かな");
  iterator->setText(kana);
  iterator->next();
  return iterator;
}

bool has_letter_or_digit(std::string_view text) {
  while (!text.empty()) {
    const auto [code_point, size] = decode_first_character(text);
    if (u_isalnum(code_point) != 0) return true;
    text.remove_prefix(size);
  }
  return false;
}

}  // namespace

void append_icu_words(std::string_view text, std::size_t offset,
                      std::vector<std::uint32_t>& token_offsets) {
  thread_local const std::unique_ptr<icu::BreakIterator> iterator = make_word_iterator();
  UErrorCode status = U_ZERO_ERROR;
  UText utf8 = UTEXT_INITIALIZER;
  utext_openUTF8(&utf8, text.data(), static_cast<std::int64_t>(text.size()), &status);
  iterator->setText(&utf8, status);
  utext_close(&utf8);
  check_icu_status(status);
  for (int start = 0, end = 0; (end = iterator->next()) != icu::BreakIterator::DONE; start = end) {
    if (has_letter_or_digit(text.substr(start, end - start))) {
      token_offsets.push_back(static_cast<std::uint32_t>(offset + start));
      token_offsets.push_back(static_cast<std::uint32_t>(offset + end));
    }
  }
}

}  // namespace millrace

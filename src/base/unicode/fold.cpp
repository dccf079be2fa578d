#include "base/unicode/fold.h"

#include <algorithm>
#include <cstdint>

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::unicode {
namespace {

void check_status(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::limit, "cannot normalize text: {}", u_errorName(status));
  }
}

const icu::Normalizer2& get_normalizer(const icu::Normalizer2* (*instance)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = instance(status);
  check_status(status);
  return *normalizer;
}

void append_folded_by_icu(std::string_view text, std::string& out) {
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  get_normalizer(icu::Normalizer2::getNFKCCasefoldInstance)
      .normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr,
                     status);
  check_status(status);
}

/// ICU orders combining marks by insertion sort, which is quadratic in the length of a run. Runs of
/// more bytes than this are sorted beforehand.
constexpr std::size_t max_unsorted_run_size = 128;

/// Appends `run` folded, decomposed and in canonical order, none of which changes its
/// NFKC_Casefold.
void append_in_canonical_order(std::string_view run, std::string& out) {
  std::u32string characters;
  for (const char* cursor = run.data(); cursor != run.data() + run.size();) {
    for_each_folded(next_character(cursor),
                    [&](char32_t folded) { characters += decompose_character(folded); });
  }
  const auto get_class = [](char32_t character) {
    return u_getCombiningClass(static_cast<UChar32>(character));
  };
  for (auto first = characters.begin(); first != characters.end();) {
    const auto starter = std::ranges::find(first + 1, characters.end(), 0, get_class);
    std::ranges::stable_sort(first, starter, {}, get_class);
    first = starter;
  }
  for (const char32_t character : characters) append_character(character, out);
}

/// Returns `text` with each long run of attaching characters in canonical order.
std::string sort_long_runs(std::string_view text) {
  std::string sorted;
  const char* const end = text.data() + text.size();
  for (const char* cursor = text.data(); cursor != end;) {
    const char* const begin = cursor;
    next_character(cursor);
    while (cursor != end && get_properties(decode_character(cursor)).attaches)
      next_character(cursor);
    const std::string_view run(begin, cursor);
    if (run.size() > max_unsorted_run_size) {
      append_in_canonical_order(run, sorted);
    } else {
      sorted += run;
    }
  }
  return sorted;
}

/// Returns false, leaving partial output, if the characters cannot be folded independently.
bool append_folded_by_table(std::string_view text, std::string& out) {
  int last_class = 0;
  for (const char* cursor = text.data(); cursor != text.data() + text.size();) {
    const char32_t character = next_character(cursor);
    if (character < 0x80) {
      out += static_cast<char>(character - U'A' < 26 ? character | 0x20 : character);
      last_class = 0;
      continue;
    }
    const Properties& entry = get_properties(character);
    if (entry.kind == Kind::invisible) continue;
    if (entry.may_compose || (entry.attaches && entry.combining_class < last_class)) return false;
    last_class = entry.combining_class;
    for_each_folded(character, [&](char32_t folded) { append_character(folded, out); });
  }
  return true;
}

}  // namespace

void append_folded(std::string_view text, std::string& out) {
  const std::size_t start = out.size();
  if (append_folded_by_table(text, out)) return;
  out.resize(start);
  if (text.size() > max_unsorted_run_size) return append_folded_by_icu(sort_long_runs(text), out);
  append_folded_by_icu(text, out);
}

std::u32string decompose_character(char32_t character) {
  icu::UnicodeString parts;
  if (get_normalizer(icu::Normalizer2::getNFDInstance)
          .getDecomposition(static_cast<UChar32>(character), parts) == 0) {
    return {character};
  }
  std::u32string out;
  for (std::int32_t cursor = 0; cursor < parts.length(); cursor = parts.moveIndex32(cursor, 1)) {
    out += static_cast<char32_t>(parts.char32At(cursor));
  }
  return out;
}

}  // namespace millrace::unicode

// Runs a PhraseFinder over a text in blocks, as a mapper does.
#pragma once

#include <algorithm>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/error.h>
#include <millrace/phrases.h>

#include "base/unicode/utf8.h"

namespace millrace {

inline std::ostream& operator<<(std::ostream& out, const Hit& hit) {
  return out << hit.term << '@' << hit.begin << '-' << hit.end << (hit.loose ? " loose" : "");
}

using Strings = std::vector<std::string>;

inline Phrases make_phrases(const Strings& terms, const Strings& allowed = {}, bool loose = false) {
  Phrases::Builder builder(loose ? Phrases::Matching::loose : Phrases::Matching::strict);
  for (const std::string& term : terms) builder.add(term);
  for (const std::string& phrase : allowed) builder.allow(phrase);
  return std::move(builder).build();
}

/// Returns the original text of each hit.
inline Strings find_texts(const std::string& text, const Strings& terms, bool loose = false) {
  PhraseFinder finder(make_phrases(terms, {}, loose));
  Strings fragments;
  for (const Hit& hit : finder.find(text)) {
    fragments.push_back(text.substr(hit.begin, hit.end - hit.begin));
  }
  return fragments;
}

/// Calls `callback` with blocks of about `block_size`, each a copy with no more than `margin`.
template <class Callback>
void for_each_block(const std::string& text, std::size_t block_size, std::size_t margin,
                    const Callback& callback) {
  const auto align = [&](std::size_t offset, int direction) {
    while (offset < text.size() && is_continuation_byte(text[offset])) offset += direction;
    return std::min(offset, text.size());
  };
  const Document document{.path = "a.txt", .id = {}};
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = align(begin + block_size, 1);
    const std::size_t first = align(begin - std::min(begin, margin), -1);
    const std::size_t last = align(end + margin, 1);
    const std::string copy = text.substr(first, last - first) + std::string(64, 'a');
    callback(Lines({copy.data() + begin - first, end - begin}, document, begin,
                   {begin - first, last - end, last == text.size()}));
  }
}

inline std::vector<Hit> find_in_blocks(const Phrases& phrases, const std::string& text,
                                       std::size_t block_size) {
  PhraseFinder finder(phrases);
  std::vector<Hit> hits;
  for_each_block(text, block_size, phrases.margin(), [&](const Lines& block) {
    for (const Hit& hit : finder.find(block)) {
      hits.push_back({block.offset() + hit.begin, block.offset() + hit.end, hit.term, hit.loose});
    }
  });
  return hits;
}

/// Replaces each character of `spans`, except CR and LF, with a star.
inline std::string apply_mask(const std::string& text, std::span<const Hit> spans) {
  std::vector<bool> is_masked(text.size());
  for (const Hit& span : spans) {
    for (std::size_t i = span.begin; i < span.end; ++i) is_masked[i] = true;
  }
  std::string masked;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_masked[i] || text[i] == '\n' || text[i] == '\r') {
      masked += text[i];
    } else if (!is_continuation_byte(text[i])) {
      masked += '*';
    }
  }
  return masked;
}

/// Returns the masked text, or nullopt for the error about the number of rounds.
inline std::optional<std::string> mask_in_blocks(const Phrases& phrases, const std::string& text,
                                                 std::size_t block_size) try {
  PhraseFinder finder(phrases);
  std::vector<Hit> all_spans;
  std::size_t next_offset = 0;
  for_each_block(text, block_size, phrases.mask_margin(), [&](const Lines& block) {
    finder.find_mask_spans(block, [&](const Lines& slice, std::span<const Hit> spans) {
      EXPECT_EQ(slice.offset(), std::exchange(next_offset, slice.offset() + slice.size()));
      std::size_t previous_end = 0;
      for (const Hit& span : spans) {
        EXPECT_TRUE(previous_end <= span.begin && span.begin < span.end &&
                    span.end <= slice.size());
        previous_end = span.end;
        all_spans.push_back(
            {.begin = slice.offset() + span.begin, .end = slice.offset() + span.end});
      }
    });
  });
  EXPECT_EQ(next_offset, text.size());
  return apply_mask(text, all_spans);
} catch (const Error& error) {
  EXPECT_TRUE(std::string(error.what()).contains("after 7 rounds of masking")) << error.what();
  return std::nullopt;
}

inline std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

}  // namespace millrace

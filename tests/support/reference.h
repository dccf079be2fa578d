// Simple reference implementations, and random text to compare the product against them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::test {

using Strings = std::vector<std::string>;

inline const Strings whitespace = {" ", "\t", "\n", "\r", "\f"};

inline Strings split_at(std::string_view text, const Strings& separators) {
  Strings fields(1);
  while (!text.empty()) {
    const auto found =
        std::ranges::find_if(separators, [&](const auto& s) { return text.starts_with(s); });
    if (found == separators.end()) {
      fields.back() += text.front();
      text.remove_prefix(1);
    } else {
      fields.emplace_back();
      text.remove_prefix(found->size());
    }
  }
  return fields;
}

inline Strings reference_words(std::string_view text, const Strings& separators = whitespace) {
  Strings words = split_at(text, separators);
  std::erase(words, "");
  return words;
}

inline Strings reference_letter_words(std::string_view text) {
  Strings words = reference_words(text);
  std::erase_if(words, [](const std::string& word) {
    return !std::ranges::all_of(
        word, [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); });
  });
  return words;
}

inline Strings reference_lines(std::string_view text) {
  Strings lines = split_at(text, {"\r\n", "\n", "\r"});
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

/// Returns valid UTF-8 that is dense in edge cases: every line end, NUL, long shared prefixes.
inline std::string random_text(std::mt19937& rng, std::size_t size) {
  static const Strings fragments = {" ",
                                    " ",
                                    "  ",
                                    "\t",
                                    "\n",
                                    "\r\n",
                                    "\r",
                                    "\f",
                                    "\v",
                                    ",",
                                    "，",
                                    "、",
                                    "a",
                                    "b",
                                    "Z",
                                    "the",
                                    "@[`{",
                                    {"\0", 1},
                                    "山",
                                    "é",
                                    "😀",
                                    "·",
                                    " x",
                                    " y ",
                                    "\u3000",
                                    "abcdefghijk",
                                    "abcdefghijklmno",
                                    std::string(70, 'q')};
  std::string text;
  while (text.size() < size) text += fragments[rng() % fragments.size()];
  return text;
}

}  // namespace millrace::test

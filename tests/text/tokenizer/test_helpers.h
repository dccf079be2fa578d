#pragma once

#include <cstddef>
#include <random>
#include <string>

#include <millrace/text.h>

#include "support/reference.h"

namespace millrace::test {

inline Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline std::string generate_text(const Strings& fragments, std::mt19937& rng, std::size_t size) {
  std::string text;
  while (text.size() < size) text += fragments[rng() % fragments.size()];
  return text;
}

template <class Text>
Strings tokenize(const Text& text, const WordRule& rule) {
  Strings result;
  for (const Word word : words(text, rule)) result.emplace_back(word);
  return result;
}

}  // namespace millrace::test

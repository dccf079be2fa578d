#pragma once

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "text/matcher/naive_matcher.h"
#include "text/matcher/phrase_helpers.h"

namespace millrace {

/// Each case draws on a small alphabet, so that phrases often touch and overlap.
class RandomCase {
 public:
  RandomCase(unsigned seed, std::size_t fragment_count) : rng_(seed) {
    static const std::vector<Strings> families{
        {"a", "b", "A", "Ｂ", "а", "7", "ab"},
        {" ", " ", "\n", "\r\n", "\t", "\u3000", "\r"},
        {"蓝", "藍", "莓", "\n", "㈱", "株", "\uF9F4", "林", "𠮷", "一", "䷀", "䶮"},
        {".", "*", "…", "，", "(", "🍇", "_", "™", "≠", "="},
        {"\u200B", "\u00AD", "\uFE0F", std::string(1, '\0'), "\uFFFD"},
        {"e", "é", "\u0301", "\u0316", "\u0338", "ß", "s", "ﬁ", "f", "²"},
        {"か", "が", "ｶ", "ﾞ", "가", "각", "\u1100", "\u1161", "\u11A8", "ก", "\u0E48", "ा"},
        {"'", "’", "\u02BC", "\"", "“", "-", "\u2011", "\u2014", "·", "・", ".", "ŉ"},
        {"i", "İ", "I", "\u0307", "ﬁ", "ı"},
        {"\u0627", "\u0623", "\u0628", "\u064E", "\u0654", "\u0640", "\u05E9", "\u05B8", "\uFB2A"},
        {"西", "\u2EC4", "长", "長", "\u2ED3", "\u2ED1", "\n"},
    };
    fragments_ = {"a", " "};
    for (int chosen = 0; chosen < 3; ++chosen) {
      const Strings& family = families[rng_() % families.size()];
      for (int i = 0; i < 3; ++i) fragments_.push_back(family[rng_() % family.size()]);
    }
    text = generate_text(fragment_count);
    if (fragment_count > 1000) {  // Long ASCII runs use a separate code path.
      std::string ascii = generate_text(fragment_count / 2);
      std::erase_if(ascii, [](char byte) { return (byte & 0x80) != 0; });
      text += ascii + generate_text(100);
    }
    terms = phrases(12);
    allowed = phrases(rng_() % 2 * 4);
  }

  /// Shortens the lists, and inserts long runs of text that contain no candidate.
  void make_sparse() {
    text.clear();
    while (text.size() < 14'000) text += generate_text(20) + std::string(rng_() % 2000, '-');
    text += generate_text(20);
    terms.resize(std::min<std::size_t>(terms.size(), 2));
    allowed.resize(std::min<std::size_t>(allowed.size(), 1));
  }

  /// Replaces the lists with long ones, in which many phrases have the same match key.
  void add_variants() {
    terms = phrases(250);
    allowed = phrases(rng_() % 2 * 20);
  }

  std::string text;
  Strings terms;
  Strings allowed;

 private:
  std::string generate_text(std::size_t count) {
    std::string out;
    while (count-- > 0) out += fragments_[rng_() % fragments_.size()];
    return out;
  }

  /// The rules leave loose matching undefined for an accent with no base character.
  static bool is_valid_phrase(const std::u32string& key) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      const unicode::Properties& properties = unicode::get_properties(key[i]);
      if (properties.kind == unicode::Kind::barrier) return false;
      if (properties.is_accent && (i == 0 || key[i - 1] == ' ')) return false;
    }
    return !key.empty();
  }

  Strings phrases(std::size_t attempt_count) {
    Strings out;
    std::set<std::u32string> keys;
    while (attempt_count-- > 0) {
      const std::string phrase = generate_text(1 + rng_() % 4);
      const std::u32string key = test::NaiveMatcher::fold_phrase(phrase);
      if (is_valid_phrase(key) && keys.insert(key).second) out.push_back(phrase);
    }
    return out;
  }

  std::mt19937 rng_;
  Strings fragments_;
};

}  // namespace millrace

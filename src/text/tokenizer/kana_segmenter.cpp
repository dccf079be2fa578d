#include "text/tokenizer/kana_segmenter.h"

#include <algorithm>

namespace millrace {
namespace {

// The limit and the costs are ICU's.
constexpr std::size_t max_word_length = 20;
constexpr std::uint32_t unknown_character_cost = 255;

/// Returns the cost of `length` consecutive katakana, which probably form a word even if the
/// dictionary lacks it.
std::uint32_t get_katakana_cost(std::size_t length) {
  constexpr std::array<std::uint32_t, 8> costs{984, 408, 240, 204, 252, 300, 372, 480};
  return length <= costs.size() ? costs[length - 1] : 8192;
}

bool is_katakana(char16_t letter) {
  return letter >= u'ァ';
}

}  // namespace

void segment_kana(ScriptRun run, Trie words, WordLengths& lengths) {
  // scores[i] packs the cost of the best path to index i (high bits) with the start index of its
  // last word (low bits). One minimum selects both, and breaks ties toward the longer word.
  constexpr std::uint32_t cost_scale = 1024;
  static_assert(max_run_length < cost_scale);
  std::array<std::uint32_t, max_run_length + 1> scores;
  scores[0] = 0;
  std::fill_n(&scores[1], run.size(), UINT32_MAX);

  for (std::uint32_t start = 0; start < run.size(); ++start) {
    const std::uint32_t prefix_score = scores[start] / cost_scale * cost_scale + start;
    const auto relax_edge = [&](std::size_t length, std::uint32_t cost) {
      scores[start + length] = std::min(scores[start + length], prefix_score + cost * cost_scale);
    };
    const ScriptRun window = run.substr(start, max_word_length);
    relax_edge(1, unknown_character_cost);
    for_each_prefix(words, window, relax_edge);
    if (is_katakana(window[0]) && (start == 0 || !is_katakana(run[start - 1]))) {
      const std::size_t length = std::ranges::find_if_not(window, is_katakana) - window.begin();
      if (length < max_word_length) relax_edge(length, get_katakana_cost(length));
    }
  }

  for (std::size_t end = run.size(); end > 0;) {
    const std::size_t start = scores[end] % cost_scale;
    lengths[start] = static_cast<std::uint16_t>(end - start);
    end = start;
  }
}

}  // namespace millrace

#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <millrace/document.h>
#include <millrace/phrases.h>
#include <millrace/text.h>

#include "text/pattern/folded_text.h"

namespace millrace::phrases {

/// Removes the hits that start or end inside a word of an unspaced script. It segments the folded
/// text around each hit, between two offsets at which `WordRule::last_boundary` allows a cut, so
/// the words are those of the whole folded text. A hit that fails this test is kept if it passes
/// `is_whole_term`, since the dictionary may lack the term.
class WholeWordFilter {
 public:
  /// The maximum number of bytes that the filter reads on each side of a hit.
  static constexpr std::size_t max_context_size = 3072;

  explicit WholeWordFilter(WordRule rule) : rule_(std::move(rule)) {}

  /// `hits` has offsets from the start of `block`.
  void remove_partial_words(const Lines& block, std::vector<Hit>& hits);

 private:
  bool splits_word(PaddedView text, std::size_t begin, std::size_t end);
  bool splits_word_between(std::size_t first_cut, std::size_t last_cut, std::size_t begin,
                           std::size_t end) const;

  WordRule rule_;
  patterns::FoldedText folded_{Phrases::Matching::strict};
};

}  // namespace millrace::phrases

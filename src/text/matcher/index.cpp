#include "text/matcher/index.h"

#include <algorithm>
#include <utility>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "text/matcher/first_symbols.h"

namespace millrace::phrases {

Index::Index(std::unique_ptr<const PhraseTable> phrases, MemoryAccount& memory)
    : table(std::move(phrases)),
      prefilter(*table, memory),
      variants(*table, memory),
      anchor_filter(AnchorFilter::build(*table, memory)) {
  const auto inspect_phrase = [this](std::uint32_t phrase_id) {
    const Phrase& phrase = table->get_phrase(phrase_id);
    // A gap of three characters may follow each character of the phrase.
    max_match_letters = std::max<std::size_t>(max_match_letters, 4 * phrase.size + 4);
    has_allowed |= phrase.term == Phrase::allowed;
    const char32_t first = unicode::decode_character(phrase.folded().data());
    starts_before_anchors |= phrase.anchor != 0 || unicode::get_properties(first).attaches;
    has_only_symbols |= phrase.key_size == 0;
  };
  std::ranges::for_each(table->phrase_ids(), inspect_phrase);
  std::ranges::for_each(table->variant_ids(), inspect_phrase);
  if (has_only_symbols) first_symbols = find_first_symbols(*table);
}

std::size_t Index::margin() const {
  const bool has_anchors_outside_block = has_allowed || starts_before_anchors;
  return has_anchors_outside_block ? max_margin : max_margin - Phrases::reach;
}

}  // namespace millrace::phrases

#include "text/matcher/variant_trie.h"

#include <algorithm>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::phrases {

VariantTrie::Node VariantTrie::Node::find_child(char32_t label) const {
  const auto get_next_label = [this](const Entry& entry) { return entry.path[depth]; };
  return {std::ranges::equal_range(entries, label, {}, get_next_label), depth + 1};
}

VariantTrie::VariantTrie(const PhraseTable& table, MemoryAccount& memory)
    : loose_(table.code_table().is_loose()) {
  std::size_t max_label_count = 0;
  for (const std::uint32_t phrase_id : table.variant_ids()) {
    max_label_count += table.get_phrase(phrase_id).size + 3;
  }
  memory.ensure_capacity(labels_, max_label_count);  // The paths point into this buffer.
  memory.ensure_capacity(entries_, table.variant_ids().size());
  for (const std::uint32_t phrase_id : table.variant_ids()) {
    const std::size_t begin = labels_.size();
    append_path(table.get_phrase(phrase_id));
    entries_.push_back({{labels_.data() + begin, labels_.size() - begin}, phrase_id});
  }
  std::ranges::sort(entries_, {}, &Entry::path);
}

char32_t VariantTrie::get_label(char32_t folded) const {
  return loose_ ? unicode::fold_loose(folded) : folded;
}

void VariantTrie::append_path(const Phrase& phrase) {
  const auto is_omitted = [this](char32_t folded) {
    return loose_ && unicode::get_properties(folded).is_accent;
  };
  const std::string_view folded = phrase.folded();
  const char* const anchor = folded.data() + phrase.anchor;
  const char* after_anchor = anchor;
  const char32_t anchor_character = unicode::next_character(after_anchor);
  const auto append_side = [&](const char* cursor, const char* stop, auto read_character,
                               bool needs_boundary) {
    char32_t character = anchor_character;
    while (cursor != stop) {
      character = read_character(cursor);
      // Spaces that only accents separate match a single run of white space.
      if (is_omitted(character) || (character == ' ' && labels_.back() == ' ')) continue;
      labels_.push_back(get_label(character));
    }
    // A strict match that ends in an accent can have a boundary that the loose path lacks.
    labels_.push_back(needs_boundary && !is_omitted(character) ? word_end_label : end_label);
  };
  labels_.push_back(phrase.next);
  labels_.push_back(get_label(anchor_character));
  append_side(after_anchor, folded.data() + folded.size(), unicode::next_character,
              phrase.ends_word);
  append_side(anchor, folded.data(), unicode::previous_character, phrase.starts_word);
}

}  // namespace millrace::phrases

#include "text/matcher/anchor_filter.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::phrases {
namespace {

constexpr std::size_t max_filtered_phrase_count = 1U << 14;
constexpr std::size_t min_anchor_spacing = 128;

}  // namespace

std::optional<AnchorFilter> AnchorFilter::build(const PhraseTable& table, MemoryAccount& memory) {
  const std::size_t phrase_count = table.phrase_ids().size() + table.variant_ids().size();
  if (phrase_count > max_filtered_phrase_count) return std::nullopt;

  std::vector<const Phrase*> han_phrases;
  std::vector<const Phrase*> other_phrases;
  const auto classify_phrase = [&](std::uint32_t phrase_id) {
    const Phrase& phrase = table.get_phrase(phrase_id);
    if (phrase.key_size == 0) return;
    const char32_t anchor = unicode::decode_character(phrase.from_anchor().data());
    auto& group =
        unicode::get_properties(anchor).kind == unicode::Kind::han ? han_phrases : other_phrases;
    memory.ensure_capacity(group);
    group.push_back(&phrase);
  };
  std::ranges::for_each(table.phrase_ids(), classify_phrase);
  std::ranges::for_each(table.variant_ids(), classify_phrase);

  std::optional<AnchorFilter> filter;
  const bool loose = table.code_table().is_loose();
  if (!loose || other_phrases.empty()) {
    filter = AnchorFilter();
    if (!han_phrases.empty()) filter->han_filter_.emplace(han_phrases, loose, memory);
    if (!other_phrases.empty())
      filter->word_filter_.emplace(other_phrases, table.code_table(), memory);
  }
  memory.release((han_phrases.capacity() + other_phrases.capacity()) * sizeof(void*));
  return filter;
}

bool AnchorFilter::find_anchors(std::string_view text, std::string_view tile,
                                TileOffsets& anchors) const {
  Tile padded{tile.data(), tile.size(), static_cast<std::size_t>(text.end() - tile.begin())};
  const std::size_t padded_size = tile.size() + Tile::padding;
  const bool starts_text = tile.data() == text.data();
  std::array<char, 1 + Tile::max_size + Tile::padding> copy;
  if (starts_text || padded.remaining_size < padded_size) {
    copy[0] = starts_text ? '\0' : padded.data[-1];
    char* const data = copy.data() + 1;
    std::fill(std::copy_n(padded.data, std::min(padded.remaining_size, padded_size), data),
              data + padded_size, '\0');
    padded.data = data;
  }

  anchors.clear();
  if (han_filter_ && !han_filter_->append_anchors(padded, anchors)) return false;
  if (word_filter_ && !word_filter_->append_anchors(padded, anchors)) return false;
  if (padded.is_dense(anchors.size(), min_anchor_spacing)) return false;
  std::ranges::sort(anchors);
  return true;
}

}  // namespace millrace::phrases

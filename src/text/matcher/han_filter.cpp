#include "text/matcher/han_filter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "text/matcher/simd/scan_tile.h"

namespace millrace::phrases {
namespace {

using HanCode = HanFilter::Code;

constexpr std::size_t max_han_prefix_length = sizeof(std::uint64_t) / sizeof(HanCode);
/// A prefix is not extended once its traditional forms combine in more ways than this.
constexpr std::size_t max_extended_prefix_count = 8;
constexpr std::size_t max_masked_anchor_count = 14;
constexpr std::size_t min_trigram_spacing = 28;
/// The bytes after a range that are scanned to complete the prefixes that start in it.
constexpr std::size_t han_lookahead_size = 48;

bool is_common_han(char32_t character) {
  return character >= 0x4000 && character <= 0x9FFF;
}

bool has_han_kind(char32_t character) {
  return unicode::get_properties(character).kind == unicode::Kind::han;
}

/// The hexagrams count as rare Han, because they are symbols in the range of common Han.
bool is_rare_han(char32_t character) {
  bool folds_to_han = false;
  unicode::for_each_folded(character,
                           [&](char32_t folded) { folds_to_han |= has_han_kind(folded); });
  return folds_to_han != is_common_han(character);
}

HanCode to_han_code(char32_t han) {
  return 0x8080 | (han >> 6 & 0x3F) | (han & 0x3F) << 8;
}

std::size_t get_payload_bits(HanCode code) {
  return (code & 0x3F) | (code >> 2 & 0xFC0);
}

/// A Han character is never composed of several characters, so every match contains one of these
/// forms. Variants have their own bucket, so that they add no false positives to the usual forms.
NibbleMasks make_anchor_masks(std::span<const Phrase* const> phrases, bool loose) {
  constexpr std::size_t variant_bucket = NibbleMasks::bucket_count - 1;
  const auto normalize = [&](char32_t han) { return loose ? unicode::fold_loose(han) : han; };
  NibbleMasks masks;
  const auto add_character = [&](char32_t character, std::size_t bucket_index) {
    std::string bytes;
    unicode::append_character(character, bytes);
    masks.add(bytes, bucket_index);
  };
  std::u32string anchors;
  for (const Phrase* phrase : phrases) {
    anchors += normalize(unicode::decode_character(phrase->from_anchor().data()));
    add_character(anchors.back(), anchors.size() % variant_bucket);
  }
  for (const char32_t variant : unicode::get_variants()) {
    unicode::for_each_folded(variant, [&](char32_t folded) {
      if (has_han_kind(folded) && anchors.contains(normalize(folded)))
        add_character(variant, variant_bucket);
    });
  }
  return masks;
}

}  // namespace

/// Maps a Han character of a phrase to the common Han that match it.
class HanFilter::CharacterForms {
 public:
  explicit CharacterForms(bool loose) : loose_(loose) {
    if (!loose) return;
    std::ranges::copy_if(unicode::get_variants(), std::back_inserter(traditional_), is_common_han);
    std::ranges::sort(traditional_, {}, unicode::fold_loose);
  }

  std::u32string find_forms(char32_t han) const {
    if (loose_) han = unicode::fold_loose(han);
    std::u32string forms(std::from_range,
                         std::ranges::equal_range(traditional_, han, {}, unicode::fold_loose));
    if (is_common_han(han)) forms += han;
    return forms;
  }

 private:
  bool loose_;
  std::u32string traditional_;
};

HanFilter::HanFilter(std::span<const Phrase* const> phrases, bool loose, MemoryAccount& memory)
    : trigrams_(phrases.size() * (loose ? 4 : 1), memory),
      prefixes_(phrases.size() * (loose ? 4 : 1), memory) {
  const CharacterForms forms(loose);
  for (const Phrase* phrase : phrases) add_phrase(phrase->from_anchor(), forms);
  if (phrases.size() <= max_masked_anchor_count) anchor_masks_ = make_anchor_masks(phrases, loose);
}

void HanFilter::add_phrase(std::string_view folded, const CharacterForms& forms) {
  std::vector<std::uint64_t> prefixes{0};
  std::size_t length = 0;
  for (const char* cursor = folded.data(); cursor != folded.data() + folded.size();) {
    const char32_t character = unicode::next_character(cursor);
    if (!has_han_kind(character)) continue;
    const std::u32string character_forms = forms.find_forms(character);
    if (character_forms.empty()) break;
    const std::size_t count = prefixes.size();
    prefixes.resize(count * character_forms.size());
    for (std::size_t index = prefixes.size(); index-- != 0;) {
      const std::uint64_t code = to_han_code(character_forms[index / count]);
      prefixes[index] = prefixes[index % count] | code << 16 * length;
    }
    if (++length == max_han_prefix_length || prefixes.size() > max_extended_prefix_count) break;
  }
  if (length == 0) return;  // Every match starts with rare Han.
  const std::uint64_t mask = get_last_word_mask(length * sizeof(HanCode));
  if (!std::ranges::contains(prefix_masks_, mask)) prefix_masks_.push_back(mask);
  for (const std::uint64_t prefix : prefixes) {
    prefixes_.insert(prefix);
    trigrams_.insert(prefix, length);
    first_codes_.set(get_payload_bits(prefix));
  }
}

bool HanFilter::append_anchors(const Tile& tile, TileOffsets& anchors) const {
  if (!anchor_masks_) return scan_sequence(tile, 0, tile.size, anchors);
  std::array<std::uint32_t, Tile::max_size / 3 + 64> offsets;
  const std::uint32_t* const end =
      simd::find_long_characters(*anchor_masks_, tile.data, tile.size, offsets.data());
  // Each scan has a fixed cost, so for many positions a single one is faster.
  if (std::cmp_greater(end - offsets.data(), 2 + tile.size / 128))
    return scan_sequence(tile, 0, tile.size, anchors);
  return std::all_of(offsets.cbegin(), end, [&](std::uint32_t offset) {
    const char32_t character = unicode::decode_character(tile.data + offset);
    if (!is_common_han(character)) return !is_rare_han(character);
    return !first_codes_[get_payload_bits(to_han_code(character))] ||
           scan_sequence(tile, offset, offset + 1, anchors);
  });
}

/// Appends the possible anchors from `begin` to `end`.
bool HanFilter::scan_sequence(const Tile& tile, std::size_t begin, std::size_t end,
                              TileOffsets& anchors) const {
  const char* const text = tile.data + begin;
  const std::size_t scan_size = end - begin + han_lookahead_size;
  simd::HanSequence sequence;
  simd::extract_han(text, scan_size, sequence);
  for (const std::uint32_t offset : std::span(sequence.suspects.data(), sequence.suspect_count)) {
    if (is_rare_han(unicode::decode_character(text + offset))) return false;
  }

  // Unless the text ends, the prefixes at the last codes may continue after the scanned range.
  const std::size_t open_count =
      begin + scan_size < tile.remaining_size ? max_han_prefix_length - 1 : 0;
  const std::size_t closed_count = sequence.size - std::min(sequence.size, open_count);
  std::array<std::uint32_t, simd::HanSequence::max_size + 4> indexes;
  std::uint32_t* indexes_end =
      simd::find_han_trigrams(trigrams_, sequence.codes.data(), closed_count, indexes.data());
  const auto contains_prefix = prefixes_.make_tester();
  const std::span<const std::uint32_t> trigram_indexes(indexes.data(), indexes_end);
  if (tile.is_dense(trigram_indexes.size(), min_trigram_spacing)) return false;
  indexes_end = indexes.data();
  for (const std::uint32_t index : trigram_indexes) {
    const std::uint64_t codes = load_word(reinterpret_cast<const char*>(&sequence.codes[index]));
    bool is_found = false;
    for (const std::uint64_t mask : prefix_masks_) is_found |= contains_prefix(codes & mask);
    if (is_found) [[unlikely]]
      *indexes_end++ = index;
  }
  for (std::size_t index = closed_count; index < sequence.size; ++index) {
    if (first_codes_[get_payload_bits(sequence.codes[index])]) *indexes_end++ = index;
  }

  const simd::HanSequence::Row* row = sequence.rows.data();
  for (const std::size_t index : std::span(indexes.data(), indexes_end)) {
    while (row->end_index <= index) ++row;
    std::uint64_t leads = row->leads;
    for (std::size_t later = row->end_index - 1; later != index; --later)
      leads ^= std::bit_floor(leads);
    const std::size_t offset = begin + row->offset + std::bit_width(leads) - 1;
    if (offset < end) anchors.push_back(offset);
  }
  return true;
}

}  // namespace millrace::phrases

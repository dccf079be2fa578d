#include "text/pattern/pattern_search.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace millrace::patterns {
namespace {

/// Bounds the memory of the folded copy. A block of the default size is one tile.
constexpr std::size_t max_tile_size = 320 * 1024;

/// Returns `minuend - subtrahend`, or 0 if that is negative.
std::size_t subtract_saturating(std::size_t minuend, std::size_t subtrahend) {
  return minuend - std::min(minuend, subtrahend);
}

}  // namespace

PatternSearch::PatternSearch(const PatternSet& patterns)
    : patterns_(patterns), folded_(patterns.matching()) {}

bool PatternSearch::run(const Lines& block, std::size_t max_hit_count) {
  hits_.clear();
  max_hit_count_ = max_hit_count;
  block_begin_ = block.data();
  for (std::size_t start = 0; start < block.size(); start += max_tile_size) {
    const std::size_t size = std::min(max_tile_size, block.size() - start);
    search_tile({block.slice(start, size),
                 block.document(),
                 block.offset() + start,
                 {.before = block.before().size() + start,
                  .after = block.size() - start - size + block.after().size()}});
    if (hits_.size() > max_hit_count_) return false;
  }
  // One character may fold to several matches, as ﬀ does for the pattern f. Keep the longest.
  std::ranges::sort(hits_, [](const Hit& a, const Hit& b) {
    return std::tie(a.begin, a.term, b.end) < std::tie(b.begin, b.term, a.end);
  });
  const auto duplicates =
      std::ranges::unique(hits_, {}, [](const Hit& hit) { return std::tie(hit.begin, hit.term); });
  hits_.erase(duplicates.begin(), duplicates.end());
  return true;
}

void PatternSearch::search_tile(const Lines& tile) {
  tile_ = tile;
  divide_into_cells(tile);
  const PaddedView text = folded_.view();
  const std::vector<PatternSet::Entry>& entries = patterns_.entries();
  for (const Cell& cell : cells_) {
    if (cell.starts.begin == cell.starts.end || !cell.is_scan_truncated) continue;
    for (const PatternSet::Entry& entry : entries) {
      if (const auto begin = entry.pattern->find_partial_match(text, cell.starts, cell.scan.end)) {
        throw UndecidedMatchError(entry.term_id, source_.data() + folded_.to_source_begin(*begin));
      }
    }
  }
  regions_.assign(entries.size(), {0, 0});
  patterns_.filter().find_factors(text, [this](std::uint32_t pattern_index, std::size_t offset) {
    add_factor(pattern_index, offset);
  });
  for (std::size_t index = 0; index < entries.size(); ++index) {
    search_region(entries[index],
                  entries[index].has_factors ? regions_[index] : Span{0, text.size()});
  }
}

/// Folds the cells that overlap `tile`, with the text that their scans read.
void PatternSearch::divide_into_cells(const Lines& tile) {
  const std::size_t tile_begin = tile.before().size();
  const PaddedView text(tile.before().data(), tile_begin + tile.size() + tile.after().size());
  const std::size_t first_cell_end = tile_begin + cell_size - tile.offset() % cell_size;
  const std::size_t cell_count = (tile.offset() % cell_size + tile.size() - 1) / cell_size + 1;
  source_ = slice_characters(
      text, subtract_saturating(first_cell_end, margin),
      first_cell_end + (cell_count - 1) * cell_size + Phrases::reach + context_size);
  folded_.assign(source_);

  const auto source_begin = static_cast<std::size_t>(source_.data() - text.data());
  const auto to_folded = [&](std::size_t offset) {
    const std::size_t source_offset =
        std::min(subtract_saturating(offset, source_begin), source_.size());
    // Rounds up to the start of a character.
    const char* const character = slice_characters(source_, source_offset, source_.size()).data();
    return folded_.to_folded(character - source_.data());
  };
  cells_.clear();
  for (std::size_t end = first_cell_end; cells_.size() < cell_count; end += cell_size) {
    const std::size_t begin = subtract_saturating(end, cell_size);
    cells_.push_back({.starts = {to_folded(begin), to_folded(end)},
                      .scan = {to_folded(subtract_saturating(begin, Phrases::reach)),
                               to_folded(end + Phrases::reach)},
                      .is_scan_truncated = end + Phrases::reach < text.size()});
  }
}

/// Adds to the pattern's region all the text that a match containing `last_offset` can cover. If
/// that text is not adjacent to the region, it searches the region and starts a new one.
void PatternSearch::add_factor(std::uint32_t pattern_index, std::size_t last_offset) {
  const PatternSet::Entry& entry = patterns_.entries()[pattern_index];
  const Pattern& pattern = *entry.pattern;
  const PaddedView text = folded_.view();
  Span& region = regions_[pattern_index];
  const std::size_t begin = pattern.extend_backward(
      text, last_offset,
      std::max(region.end, subtract_saturating(last_offset, pattern.max_size())));
  if (begin > region.end) {
    search_region(entry, region);
    region.begin = begin;
  }
  region.end = pattern.extend_forward(text, std::max(region.end, last_offset),
                                      std::min(text.size(), last_offset + pattern.max_size()));
}

/// No match crosses either end of `region`.
void PatternSearch::search_region(const PatternSet::Entry& entry, Span region) {
  const Pattern& pattern = *entry.pattern;
  const PaddedView text = folded_.view();
  auto cell = std::ranges::upper_bound(cells_, region.begin, {},
                                       [](const Cell& other) { return other.starts.end; });
  for (; cell != cells_.end() && cell->starts.begin < region.end && hits_.size() <= max_hit_count_;
       ++cell) {
    const Span starts{std::max(region.begin, cell->starts.begin),
                      std::min(region.end, cell->starts.end)};
    const Span scan{
        pattern.extend_backward(text, starts.begin, std::max(region.begin, cell->scan.begin)),
        pattern.extend_forward(
            text, starts.end,
            std::min({region.end, cell->scan.end, starts.end + pattern.max_size()}))};
    const auto on_match = [&](Span match) {
      if (match.begin >= starts.begin && match.begin < starts.end) record_match(entry, match);
      return match.end < starts.end;
    };
    pattern.find_matches(text, scan, std::cref(on_match));
  }
}

void PatternSearch::record_match(const PatternSet::Entry& entry, Span match) {
  const Span source_span{folded_.to_source_begin(match.begin), folded_.to_source_end(match.end)};
  const char* const begin = source_.data() + source_span.begin;
  if (begin < tile_.data() || begin >= tile_.data() + tile_.size()) return;
  const auto offset = static_cast<std::size_t>(begin - block_begin_);
  hits_.push_back({.begin = offset,
                   .end = offset + (source_span.end - source_span.begin),
                   .term = entry.term_id,
                   .loose = entry.strict_pattern && !is_strict_match(entry, source_span)});
}

bool PatternSearch::is_strict_match(const PatternSet::Entry& entry, Span source_span) {
  constexpr std::size_t neighbour_size = 16;
  const PaddedView context =
      slice_characters(source_, subtract_saturating(source_span.begin, neighbour_size),
                       source_span.end + neighbour_size);
  const auto context_begin = static_cast<std::size_t>(context.data() - source_.data());
  strict_folded_.assign(context);
  return entry.strict_pattern->matches_whole(
      strict_folded_.view(), {strict_folded_.to_folded(source_span.begin - context_begin),
                              strict_folded_.to_folded(source_span.end - context_begin)});
}

}  // namespace millrace::patterns

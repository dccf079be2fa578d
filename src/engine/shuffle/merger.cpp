#include "engine/shuffle/merger.h"

#include <utility>

namespace millrace {

Merger::Merger(RunStore& store, std::span<const Run> runs, KeyRange range, std::stop_token stop,
               AnonymousMapping& memory)
    : range_(std::move(range)), stop_(std::move(stop)) {
  std::size_t bytes = 0;
  for (const Run& run : runs) bytes += run.reader_bytes();
  memory.reserve(bytes);
  char* next_buffer = memory.data();
  std::vector<OffsetValueCode> first_codes;
  for (const Run& run : runs) {
    RunReader reader(store, run, range_, stop_,
                     std::exchange(next_buffer, next_buffer + run.reader_bytes()));
    // Where the input was nearly sorted, few runs have keys in any one range.
    if (const OffsetValueCode code = reader.first(); code != end_of_run_code) {
      readers_.push_back(std::move(reader));
      first_codes.push_back(code);
    }
  }
  losers_.resize(readers_.size());
  if (!readers_.empty()) winner_ = build_subtree(1, first_codes);
}

/// Leaves the smaller key in `winner`.
inline void Merger::play_match(LoserTreeNode& winner, LoserTreeNode& loser) const {
  if (winner.code == loser.code) [[unlikely]] {
    LoserTreeNode tied = winner;
    break_tie(tied, loser);
    winner = tied;
    return;
  }
  // A branchless swap, because both outcomes are equally likely.
  const std::uint64_t swap = -static_cast<std::uint64_t>(loser.code < winner.code);
  const std::uint64_t codes = (winner.code ^ loser.code) & swap;
  const std::uint64_t readers = (winner.reader ^ loser.reader) & swap;
  winner = {winner.code ^ codes, winner.reader ^ readers};
  loser = {loser.code ^ codes, loser.reader ^ readers};
}

void Merger::break_tie(LoserTreeNode& winner, LoserTreeNode& loser) const {
  if (winner.code == end_of_run_code || winner.code == equal_key_code) return;
  const std::string_view winner_key = readers_[winner.reader].key();
  std::string_view greater = readers_[loser.reader].key();
  const std::size_t common =
      get_common_prefix_size(winner_key, greater, get_code_column(winner.code) * column_size);
  if (common == winner_key.size() && common == greater.size()) {
    loser.code = equal_key_code;
    return;
  }
  if (precedes(greater, winner_key, common)) {
    std::swap(winner.reader, loser.reader);
    greater = winner_key;
  }
  const std::size_t column = common / column_size;
  greater.remove_prefix(column * column_size);
  loser.code = make_code(column, greater);
}

Merger::LoserTreeNode Merger::build_subtree(std::size_t node,
                                            std::span<const OffsetValueCode> first_codes) {
  if (node >= readers_.size()) {
    const std::size_t reader = node - readers_.size();
    return {first_codes[reader], reader};
  }
  LoserTreeNode winner = build_subtree(2 * node, first_codes);
  losers_[node] = build_subtree(2 * node + 1, first_codes);
  play_match(winner, losers_[node]);
  return winner;
}

std::optional<unsigned> Merger::next_partition() const {
  if (winner_.code == end_of_run_code) return std::nullopt;
  return partition_of(readers_[winner_.reader].key());
}

bool Merger::next() {
  if (!std::exchange(winner_is_pending_, false)) {
    LoserTreeNode candidate{readers_[winner_.reader].next(), winner_.reader};
    // A repeated key would win every match again, so the tree is not replayed.
    if (candidate.code != equal_key_code) {
      LoserTreeNode* const losers = losers_.data();
      for (std::size_t node = (losers_.size() + candidate.reader) / 2; node != 0; node /= 2) {
        play_match(candidate, losers[node]);
      }
    }
    winner_ = candidate;
  }
  const bool first_column_differs = winner_.code >= max_columns << 35;
  if (first_column_differs && next_partition() != partition_) [[unlikely]] {
    winner_is_pending_ = true;
    return false;
  }
  const RunReader& reader = readers_[winner_.reader];
  key = reader.key();
  key.remove_prefix(column_size);
  value = reader.value();
  repeats = winner_.code == equal_key_code;
  return true;
}

}  // namespace millrace

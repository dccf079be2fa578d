#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "base/anonymous_mapping.h"
#include "engine/shuffle/collector.h"
#include "engine/shuffle/run_reader.h"

namespace millrace {

/// Merges a key range of several runs, one partition at a time, with a loser tree of offset-value
/// codes. Keys are returned without their partition prefix.
class Merger final : public PairCursor {
 public:
  /// `memory` holds the readers' buffers, and can be reused by a later merger.
  Merger(RunStore& store, std::span<const Run> runs, KeyRange range, std::stop_token stop,
         AnonymousMapping& memory);

  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;

  /// The partition of the next pair. Call it before the first `next` or after one returns false.
  std::optional<unsigned> next_partition() const;

  /// Makes `next` return the pairs of `partition`, which may be empty.
  void select_partition(unsigned partition) { partition_ = partition; }

  bool next() override;

 private:
  struct LoserTreeNode {
    OffsetValueCode code;  ///< For a loser, relative to the key that won the match.
    std::size_t reader;
  };

  LoserTreeNode build_subtree(std::size_t node, std::span<const OffsetValueCode> first_codes);
  void play_match(LoserTreeNode& winner, LoserTreeNode& loser) const;
  void break_tie(LoserTreeNode& winner, LoserTreeNode& loser) const;

  KeyRange range_;
  std::stop_token stop_;
  std::vector<RunReader> readers_;
  std::vector<LoserTreeNode>
      losers_;  ///< Node n has children 2n and 2n + 1; readers are the leaves.
  LoserTreeNode winner_{end_of_run_code, 0};
  bool winner_is_pending_ = true;
  unsigned partition_ = 0;
};

}  // namespace millrace

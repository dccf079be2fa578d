#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "jobs/top_k_heap.h"

namespace millrace::jobs {

/// A count for every term, and the names of only the top `max_names`. The result is exact:
/// counts only grow, so a term can enter the top only in `add`, which receives its name.
class TermTotals {
 public:
  static constexpr std::size_t bytes_per_term = sizeof(std::uint64_t);

  explicit TermTotals(std::size_t max_names) : max_names_(max_names) {}

  void add(std::uint32_t term_id, std::string name, std::uint64_t count) {
    if (term_id >= counts_.size()) counts_.resize(std::size_t{term_id} + 1);
    if (counts_[term_id] == 0) ++matched_term_count_;
    RankKey key{-static_cast<std::int64_t>(counts_[term_id]), std::move(name), term_id};
    top_terms_.erase(key);
    std::get<0>(key) = -static_cast<std::int64_t>(counts_[term_id] += count);
    top_terms_.insert(std::move(key));
    if (top_terms_.size() > max_names_) top_terms_.erase(std::prev(top_terms_.end()));
  }

  std::uint64_t matched_term_count() const { return matched_term_count_; }

  TopKHeap get_top_terms() const {
    TopKHeap heap(max_names_);
    for (const auto& [negated_count, name, term_id] : top_terms_) {
      heap.push(name, {.count = static_cast<std::uint64_t>(-negated_count)});
    }
    return heap;
  }

 private:
  /// The count, negated so that the highest sorts first, the name, and the term id, which
  /// distinguishes truncated names.
  using RankKey = std::tuple<std::int64_t, std::string, std::uint32_t>;

  std::size_t max_names_;
  std::deque<std::uint64_t> counts_;  ///< By term id. A deque grows without a second copy.
  std::uint64_t matched_term_count_ = 0;
  std::set<RankKey> top_terms_;
};

}  // namespace millrace::jobs

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/term_stats.h"

namespace millrace::jobs {

/// Retains the `capacity` names with the highest counts. Ties are broken by byte order.
class TopKHeap {
 public:
  struct Entry {
    std::string name;
    TermStats stats;
  };

  explicit TopKHeap(std::size_t capacity = 0) : capacity_(capacity) {}

  bool would_retain(std::string_view name, std::uint64_t count) const {
    return heap_.size() < capacity_ || (capacity_ != 0 && ranks_higher(name, count, heap_.front()));
  }

  void push(std::string_view name, const TermStats& stats) {
    if (!would_retain(name, stats.count)) return;
    if (heap_.size() < capacity_) {
      heap_.emplace_back();
    } else {
      std::ranges::pop_heap(heap_, by_rank);
    }
    heap_.back().name = name;
    heap_.back().stats = stats;
    std::ranges::push_heap(heap_, by_rank);
  }

  const std::vector<Entry>& get_unsorted() const { return heap_; }

  std::vector<Entry> get_sorted() const {
    std::vector<Entry> entries = heap_;
    std::ranges::sort_heap(entries, by_rank);
    return entries;
  }

 private:
  static bool ranks_higher(std::string_view name, std::uint64_t count, const Entry& other) {
    return count != other.stats.count ? count > other.stats.count : name < other.name;
  }

  static constexpr auto by_rank = [](const Entry& left, const Entry& right) {
    return ranks_higher(left.name, left.stats.count, right);
  };

  std::size_t capacity_;
  std::vector<Entry> heap_;  ///< The root is the lowest-ranked entry.
};

}  // namespace millrace::jobs

template <>
struct millrace::Codec<millrace::jobs::TopKHeap::Entry>
    : Fields<&jobs::TopKHeap::Entry::name, &jobs::TopKHeap::Entry::stats> {};

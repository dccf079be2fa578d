#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "base/messages.h"
#include "base/numbers.h"

namespace millrace {

/// Limits a list that is built before any task runs, while the whole memory budget is unused.
/// Thread-safe.
class ListingMemory {
 public:
  /// A `budget` of 0 sets no limit. The error message names `contents` and `remedy`.
  ListingMemory(std::uint64_t budget, std::string_view contents, std::string_view remedy)
      : budget_(budget), contents_(contents), remedy_(remedy) {}

  void reserve(std::uint64_t bytes) {
    if ((reserved_bytes_ += bytes) <= budget_ + slack_bytes || budget_ == 0) return;
    fail(Error::Kind::usage,
         "the list of {} does not fit a memory budget of {}; give more `memory`, or {}", contents_,
         format_size(budget_), remedy_);
  }

  void release(std::uint64_t bytes) { reserved_bytes_ -= bytes; }

  bool allows_prefetch() const { return budget_ == 0 || reserved_bytes_ < budget_ / 4; }

 private:
  /// Half of what the process may use beyond its budget.
  static constexpr std::uint64_t slack_bytes = 16 * mib;

  std::uint64_t budget_;
  std::string_view contents_;
  std::string_view remedy_;
  std::atomic<std::uint64_t> reserved_bytes_ = 0;
};

}  // namespace millrace

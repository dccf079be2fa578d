#include "base/memory_budget.h"

#include <algorithm>
#include <bit>

#include "base/messages.h"

namespace millrace {
namespace {

constexpr std::uint64_t preferred_share = 20 * mib;
constexpr std::uint64_t min_share = 10 * mib;

}  // namespace

MemoryBudget::MemoryBudget(std::uint64_t total, unsigned threads)
    : total_(total),
      run_indexes_(std::min<std::uint64_t>(total / 16, 64 * mib)),
      threads_(std::clamp<std::uint64_t>((total - run_indexes_) / preferred_share, 1, threads)) {
  if (total < min_total_bytes) {
    fail(Error::Kind::usage, "a memory budget of {} is too small; give `memory` {}M or more",
         format_size(total), min_total_bytes / mib);
  }
}

void MemoryBudget::reserve(std::uint64_t bytes, std::string_view what) {
  std::uint64_t reserved = reserved_bytes_;
  do {
    const std::uint64_t needed = reserved + bytes + threads_ * min_share;
    if (needed > total_ - run_indexes_) {
      fail(Error::Kind::usage, "{} does not fit a memory budget of {}; give `memory` {}M or more",
           what, format_size(total_),
           std::bit_ceil((needed + threads_ * preferred_share) * 16 / 15 / mib));
    }
  } while (!reserved_bytes_.compare_exchange_weak(reserved, reserved + bytes));
}

std::uint64_t MemoryBudget::available_bytes() const {
  return (get_bytes_per_thread() - min_share) * threads_;
}

std::size_t MemoryBudget::record_limit() const {
  return std::min(get_bytes_per_thread() / 16, max_record_size);
}

std::size_t MemoryBudget::get_collector_bytes(bool fed_by_reducer) const {
  return (fed_by_reducer ? 5 : 9) * record_limit();
}

std::size_t MemoryBudget::in_memory_run_bytes() const {
  return (get_bytes_per_thread() - 14 * record_limit()) * threads_;
}

std::string describe_record_limit(std::size_t limit) {
  return str_format("the limit of {}{}", format_size(limit),
                    limit < MemoryBudget::max_record_size
                        ? "; more `memory` or fewer `threads` raise it, up to 64 MiB"
                        : "; split the record, or skip the file with `exclude`");
}

}  // namespace millrace

#pragma once

#include <cstddef>

#include "base/anonymous_mapping.h"
#include "engine/shuffle/collector.h"

namespace millrace {

/// Buffers pairs unchanged, for jobs whose values cannot be aggregated as they arrive.
///
///     | pairs -> ...free... | sort entries, filled in by `drain` |
class SortBuffer final : public Collector {
 public:
  explicit SortBuffer(std::size_t capacity);

  bool try_add(std::string_view pairs) override;
  void drain(const Partitioning& partitioning, const std::stop_token& stop,
             const Visit& visit) override;

 private:
  AnonymousMapping memory_;
  std::size_t capacity_;
  std::size_t used_bytes_ = 0;
  std::size_t pair_count_ = 0;
  std::size_t drain_count_ = 0;
};

}  // namespace millrace

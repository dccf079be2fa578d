#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include <millrace/detail/pairs.h>

namespace millrace {

using detail::Pair;
using detail::PairCursor;

struct Partitioning {
  unsigned count = 1;
  std::function<unsigned(std::string_view key)> get_partition;  ///< Called only if `count` > 1.
};

/// Holds one thread's map output, within a fixed number of bytes, until it is drained in order.
class Collector {
 public:
  using Visit = std::function<void(unsigned partition, PairCursor& pairs)>;

  virtual ~Collector() = default;

  /// Adds all of the padded `pairs`, or returns false and adds none.
  virtual bool try_add(std::string_view pairs) = 0;

  /// Visits each non-empty partition in order, then empties the collector.
  virtual void drain(const Partitioning& partitioning, const std::stop_token& stop,
                     const Visit& visit) = 0;
};

}  // namespace millrace

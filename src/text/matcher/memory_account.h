#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <millrace/phrases.h>

namespace millrace::phrases {

/// Tracks the memory of a Phrases::Builder, and reports each increase of its peak in advance.
class MemoryAccount {
 public:
  /// An upper bound on the links and allocator overhead of one node of a standard container.
  static constexpr std::size_t node_overhead = 64;

  explicit MemoryAccount(Phrases::Builder::MemoryCallback reserve_memory)
      : reserve_memory_(std::move(reserve_memory)) {}

  /// Must precede the allocation of `bytes`. Propagates an exception from the callback.
  void charge(std::size_t bytes) {
    if (used_bytes_ + bytes > reserved_bytes_) {
      const std::size_t increase = std::max(used_bytes_ + bytes - reserved_bytes_, min_increase);
      if (reserve_memory_) reserve_memory_(increase);
      reserved_bytes_ += increase;
    }
    used_bytes_ += bytes;
  }

  void release(std::size_t bytes) { used_bytes_ -= bytes; }

  /// Ensures that a vector or string has capacity for `count` more elements. The old and the new
  /// buffer are both charged while the elements move.
  template <class Container>
  void ensure_capacity(Container& container, std::size_t count = 1) {
    if (container.size() + count <= container.capacity()) return;
    constexpr std::size_t element_size = sizeof(typename Container::value_type);
    const std::size_t old_capacity = container.capacity();
    const std::size_t new_capacity = std::max(container.size() + count, 2 * old_capacity);
    charge(new_capacity * element_size);
    container.reserve(new_capacity);
    release(old_capacity * element_size);
  }

  std::size_t get_used_bytes() const { return used_bytes_; }

 private:
  static constexpr std::size_t min_increase = 64 * 1024;

  Phrases::Builder::MemoryCallback reserve_memory_;
  /// The initial value covers the initial capacity of the containers.
  std::size_t used_bytes_ = 4096;
  std::size_t reserved_bytes_ = 0;
};

}  // namespace millrace::phrases

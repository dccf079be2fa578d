#pragma once

#include <cstddef>
#include <utility>

namespace millrace {

/// Zeroed memory from mmap. Only touched pages become resident, and unmapping shrinks the process
/// immediately, which the memory budget relies on.
class AnonymousMapping {
 public:
  AnonymousMapping() = default;
  explicit AnonymousMapping(std::size_t size);
  ~AnonymousMapping();

  AnonymousMapping(AnonymousMapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

  AnonymousMapping& operator=(AnonymousMapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }

  char* data() const { return data_; }
  std::size_t size() const { return size_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

  /// Grows to at least `size`, keeping the contents without copying them. `data()` may move.
  void reserve(std::size_t size);

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace millrace

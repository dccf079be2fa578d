#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/input/splits.h"
#include "io/file_system.h"

namespace millrace {

/// Reads the small files of a split dozens at a time. If system calls and mapping alternate for
/// every file, each evicts the other from the CPU caches.
class SmallFileReadahead {
 public:
  explicit SmallFileReadahead(FileSystem& files) : files_(files) {}

  /// Returns the bytes of `ranges[0]` if it is a small file. They are valid until the next call.
  /// Call it once for each range, in order.
  std::optional<std::string_view> pop_file(std::span<const FileRange> ranges);

 private:
  void read_ahead(std::span<const FileRange> ranges);

  FileSystem& files_;
  std::string buffer_;
  std::deque<std::string_view> pending_files_;
};

}  // namespace millrace

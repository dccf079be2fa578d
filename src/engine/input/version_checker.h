#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "engine/input/input_file.h"
#include "io/byte_stream.h"

namespace millrace {

/// Ensures that all the reads of a regular file see one version of it, although each range opens
/// the file by name and another process may rewrite it. Thread-safe.
class VersionChecker {
 public:
  /// Whether a file may grow at its end, as a log does. Otherwise it must be as it was listed.
  enum class AllowAppend : bool { no, yes };

  /// Streams `file` from `offset`. A read throws if the file has changed.
  std::unique_ptr<ByteStream> open_stream(std::unique_ptr<File> file, const FileRange& range,
                                          std::uint64_t offset, AllowAppend allow_append);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::size_t> tail_hashes_;  ///< By the index of a file in several ranges.
};

}  // namespace millrace

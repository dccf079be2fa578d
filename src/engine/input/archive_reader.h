#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <millrace/report.h>

#include "engine/input/input_setup.h"
#include "formats/block.h"

namespace millrace {

/// Reads one member of an archive, in the format that its name selects. It must outlive its blocks.
class MemberReader : public BlockReader {
 public:
  /// Whether the member is in memory, so that it can be read while the archive advances. Any other
  /// member must be read to its end first.
  virtual bool is_detached() const = 0;
};

/// Yields the members of an archive and of the archives in it, in stored order.
class ArchiveReader {
 public:
  struct Request {
    const InputSetup& setup;
    const InputFile& file;
    BlockLimits limits;
    TextMode mode;
    std::stop_token stop;

    /// Opens the stored bytes.
    std::function<std::unique_ptr<ByteStream>()> open_stream;

    /// Receives the size of each read that bypasses that stream.
    std::function<void(std::size_t size)> on_random_read;

    Counters& counters;  ///< Receives the numbers of members that are read and skipped.
    std::vector<std::string>& warnings;  ///< Receives a message for each unreadable member.
  };

  static std::unique_ptr<ArchiveReader> open(Request request);

  virtual ~ArchiveReader() = default;

  /// Returns null at the end of the archive.
  virtual std::shared_ptr<MemberReader> open_next_member() = 0;
};

}  // namespace millrace

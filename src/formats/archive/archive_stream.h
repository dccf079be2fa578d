#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "formats/input_source.h"
#include "io/byte_stream.h"

namespace millrace {

struct ArchiveEntry {
  enum class Type { regular, directory, symbolic_link, hard_link, special };

  std::string name;         ///< In UTF-8, without a leading "/" or "./".
  std::string link_target;  ///< In UTF-8, as it is stored.
  Type type = Type::regular;
  std::uint64_t size = 0;  ///< As the header declares it; 0 if it does not.
  bool is_encrypted = false;
};

/// The entries of a zip or tar archive, in stored order. `read` yields the data of the current one,
/// and verifies its checksum at the end. A truncated or corrupt archive throws.
class ArchiveStream : public ByteStream {
 public:
  virtual std::optional<ArchiveEntry> read_next_entry() = 0;

  /// Valid after the first `read_next_entry`.
  virtual bool is_zip() const = 0;
};

struct ArchiveRequest {
  InputSource source;  ///< Must outlive the stream.

  /// Opens the decompressed bytes. It is called at most once.
  std::function<std::unique_ptr<ByteStream>()> open_stream;

  /// As File::read_at, if the archive allows random access. A zip is then read by its central
  /// directory, unless that exceeds `max_header_size`.
  std::function<std::size_t(std::uint64_t offset, char* buffer, std::size_t size)> read_at = {};
  std::uint64_t size = 0;

  /// Limits the headers of one entry. They take up to four times as much memory.
  std::size_t max_header_size = 0;

  /// Limits the window of a zip member in LZMA, xz, Zstandard or PPMd.
  std::size_t max_window_size = 0;
};

std::unique_ptr<ArchiveStream> open_archive_stream(const ArchiveRequest& request);

}  // namespace millrace

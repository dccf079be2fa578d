// The framing of a bzip2 file. Only a member's header is byte-aligned:
//
//     "BZh9"  [block marker, checksum, data]...  end marker, checksum of the checksums, padding
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

bool has_bzip2_signature(std::string_view first_bytes);

/// The bits from a marker, or from the start of the file, up to the next marker.
struct Bzip2Chunk {
  enum class Kind { file_start, block, member_end };

  /// Returns the CRC that follows the marker.
  std::uint32_t checksum() const;

  /// Returns this block as a standalone member. `header`, from the original member, gives the
  /// maximum block size.
  std::string to_member(std::string_view header) const;

  /// For a chunk that is not a block, returns the bytes that should be the next member's header, or
  /// nullopt if the chunk is truncated.
  std::optional<std::string_view> get_next_header() const;

  /// Whether the chunk ends with a valid member header.
  bool starts_member() const;

  void append(const Bzip2Chunk& next);

  Kind kind = Kind::file_start;
  std::string bytes;
  std::size_t first_bit = 0;
  std::size_t end_bit = 0;
  bool ends_file = false;
};

/// Splits a file at every occurrence of a marker's bit pattern, including false positives inside a
/// block's data.
class Bzip2BlockScanner {
 public:
  /// Consumes input from the front of `in`. `last` is true if no input follows.
  std::optional<Bzip2Chunk> next(std::string_view& in, bool last);

 private:
  Bzip2Chunk split_at(std::size_t bit, Bzip2Chunk::Kind next_kind);

  Bzip2Chunk pending_;
  std::size_t scanned_size_ = 0;  ///< No further marker starts in this prefix of `pending_`.
  bool ended_ = false;
};

}  // namespace millrace

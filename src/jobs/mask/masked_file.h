#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/text_stream.h"
#include "formats/source_map.h"
#include "io/byte_stream.h"
#include "jobs/copies/copy_encoder.h"

namespace millrace {

/// The masked copy of one file. It receives everything that is read through `open_tee`, and writes
/// it in the original's encoding and compression. Source offsets count the bytes of that stream.
class MaskedFile {
 public:
  /// `original` must outlive this object, which must outlive the stream from `open_tee`.
  MaskedFile(TextStream& original, std::string_view path, std::unique_ptr<File> copy,
             std::size_t max_record_size);

  std::unique_ptr<ByteStream> open_tee();

  /// The edits may be in any order, but none may start before a released offset.
  void add_edits(std::vector<Edit>& edits);

  /// Declares that nothing before `source_offset` remains to be masked.
  void release_until(std::uint64_t source_offset);

  /// Call it once the original has been read to its end.
  void finish();

 private:
  class TeeStream;

  std::string_view get_source_from(std::uint64_t source_offset) const;
  void copy_until(std::uint64_t source_offset);
  void flush(bool is_last);

  TextStream& original_;
  std::string path_;
  std::size_t max_source_size_;
  CopyFormat format_;
  CopyEncoder encoder_;
  PartFile copy_;

  std::string source_;  ///< What has been read, from `source_offset_` on.
  std::uint64_t source_offset_ = 0;
  std::uint64_t processed_size_ = 0;  ///< The source bytes that `masked_` has accounted for.
  std::vector<Edit> pending_edits_;
  Buffer masked_;
};

}  // namespace millrace

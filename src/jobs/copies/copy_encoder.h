#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <millrace/buffer.h>

#include "engine/input/text_stream.h"
#include "engine/output/part_file.h"
#include "io/charset/transcoder.h"

namespace millrace {

/// How a file stores its text, and so how a copy with other text must store it.
struct CopyFormat {
  CopyFormat(const TextStream& original, std::string_view original_path)
      : path(original_path), encoding(original.encoding()), compression(original.compression()) {}

  /// Starts a copy, with the original's byte order mark.
  PartFile open(std::unique_ptr<File> file) const {
    return {std::move(file), compression, encoding.bom()};
  }

  /// Throws unless the original's decoder has made no replacement, which cannot be undone.
  void check_replacement_count(std::uint64_t count) const;

  std::string path;
  Encoding encoding;
  const Compression* compression;
};

/// Converts decoded text to the chunks that a copy's PartFile takes.
class CopyEncoder {
 public:
  /// `format` must outlive this object.
  explicit CopyEncoder(const CopyFormat& format);

  /// Works in place. `text` may end inside a character unless it `is_last`.
  void encode(Buffer& text, bool is_last);

 private:
  const CopyFormat& format_;
  std::optional<Transcoder> transcoder_;
  std::string encoded_;
};

}  // namespace millrace

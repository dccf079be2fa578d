#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/input_format.h"

namespace millrace {

/// The decoded text of a file in chunks of valid UTF-8, none of which ends inside a CRLF. Invalid
/// bytes are an error, or are replaced, as in plain text.
class ValidatedSource {
 public:
  explicit ValidatedSource(const OpenRequest& request);

  /// The result is valid until this thread's next call, on any object. Adds the number of invalid
  /// sequences that it replaces to `replacement_count`.
  std::string_view read_chunk(std::uint64_t& replacement_count);

  bool has_ended() const { return has_ended_; }

  /// Returns the source offset of the first chunk.
  std::uint64_t get_start_offset() const { return start_offset_; }

 private:
  std::unique_ptr<BlockReader> reader_;
  std::string repaired_;
  std::uint64_t start_offset_;
  bool has_ended_ = false;
};

}  // namespace millrace

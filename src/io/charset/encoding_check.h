#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "io/byte_stream.h"
#include "io/charset/encoding.h"

namespace millrace {

/// Passes on the bytes of a file that is decoded from `encoding`, which is not UTF-8. A read throws
/// if a part of the file is evidently UTF-8, or if all of it is valid UTF-8 with different text.
std::unique_ptr<ByteStream> reject_utf8_text(std::unique_ptr<ByteStream> source, std::string path,
                                             const Encoding& encoding);

/// Passes on UTF-8 whose invalid bytes will be replaced, and which starts at the byte `offset` of
/// its file. A read throws if such bytes are evidently text in `declared` or in a common legacy
/// encoding.
std::unique_ptr<ByteStream> reject_legacy_text(std::unique_ptr<ByteStream> source, std::string path,
                                               const Encoding& declared, std::uint64_t offset);

}  // namespace millrace

#pragma once

#include <functional>
#include <string_view>

#include "formats/input_source.h"
#include "io/charset/encoding.h"

namespace millrace {

/// Throws, naming the format, if a file is in one that has no reader. Some encoding would accept
/// its bytes as text, in which the real words do not occur.
///
/// `prefix` is the start of the decompressed file, and `encoding` is what it would be decoded as.
void check_format_is_supported(const InputSource& source, std::string_view prefix,
                               const Encoding& encoding);

/// Throws if the member `name` shows that the zip `archive` is a document. Read as separate files,
/// its members would have words that markup divides. `get_prefix` returns the member's first bytes.
void check_zip_is_not_document(const InputSource& archive, std::string_view name,
                               const std::function<std::string_view()>& get_prefix);

}  // namespace millrace

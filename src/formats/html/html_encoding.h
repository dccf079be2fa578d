#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// Returns the name of the encoding of a file that starts with `prefix` and declares
/// `written_label`. The name is empty if the bytes contradict the label. Returns nothing if the
/// label is unknown.
std::optional<std::string> verify_encoding_label(std::string_view written_label,
                                                 std::string_view prefix);

/// Implements `InputFormat::find_declared_encoding`, for `<meta>` and the XML declaration. It
/// ignores an unknown label, and one that the bytes of `prefix` contradict, so that `encoding`
/// applies to such a page.
std::string find_html_encoding(std::string_view prefix);

}  // namespace millrace

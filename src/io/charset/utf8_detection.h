#pragma once

#include <string_view>

#include "io/charset/encoding.h"

namespace millrace {

enum class Utf8Detection { not_utf8, utf8, ambiguous };

/// Decides whether `bytes`, which are declared to be in `encoding`, are UTF-8 without a byte order
/// mark. They are ambiguous if both encodings give plausible but different text.
Utf8Detection detect_utf8(std::string_view bytes, const Encoding& encoding);

}  // namespace millrace

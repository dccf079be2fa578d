#pragma once

#include <cstddef>

#include <millrace/document.h>
#include <millrace/text.h>

namespace millrace {

/// Segments the text around `[begin, end)` with that range as an additional dictionary word and
/// without the model of names. Returns whether both offsets are then word boundaries, or false
/// unless `rule` is a `WordRule::unicode`.
bool is_whole_term(const WordRule& rule, PaddedView text, std::size_t begin, std::size_t end);

}  // namespace millrace

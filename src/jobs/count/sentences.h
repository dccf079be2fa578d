#pragma once

#include <cstddef>
#include <string_view>

#include <millrace/text.h>

namespace millrace::jobs {

/// Returns the end of the first sentence of `line` that ends after offset `start`, or
/// `line.size()`.
///
/// A sentence ends at the first word boundary of `rule` after a terminator such as `.` or `。`, if
/// only closing punctuation and white space lie between the two. Splitting `line` there therefore
/// changes no word.
std::size_t find_sentence_end(std::string_view line, std::size_t start, const WordRule& rule);

}  // namespace millrace::jobs

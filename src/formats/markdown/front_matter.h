// The YAML or TOML header that static site generators read.
#pragma once

#include <cstddef>
#include <string_view>

#include "formats/markdown/mapped_html.h"

namespace millrace {

/// Returns the size of the front matter that starts `markdown`, with its delimiters, or 0.
std::size_t measure_front_matter(std::string_view markdown);

/// Appends the title in `front_matter`, or with `is_exhaustive` all of it.
void append_front_matter(std::string_view front_matter, bool is_exhaustive, MappedHtml& html);

}  // namespace millrace

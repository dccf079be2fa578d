#pragma once

#include <stop_token>
#include <string_view>

#include "formats/source_map.h"

namespace millrace {

struct MarkdownSettings {
  std::string_view path;  ///< For error messages.
  bool is_exhaustive = false;
  bool has_map = false;
  std::stop_token stop = {};
};

/// Returns the text that a reader of `markdown`, which is valid UTF-8, sees. Its map has no
/// positions, and source offsets that count from the start of `markdown`.
MappedText::Content render_markdown(std::string_view markdown, const MarkdownSettings& settings);

}  // namespace millrace

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/source_map.h"

namespace millrace {

/// Escapes with backslashes the characters that could be Markdown syntax, such as a mask's stars.
extern const Escaper markdown_escaper;

/// HTML that is generated from a Markdown source, with the map to that source.
class MappedHtml {
 public:
  MappedHtml(std::string_view source, bool has_map) : source_(source), has_map_(has_map) {}

  /// Appends HTML that has no source.
  void append_generated(std::string_view html) { html_ += html; }

  /// Appends `html`, a view of the source, unchanged.
  void append_verbatim(std::string_view html, const Escaper* escaper);

  /// Appends `text`, a view of the source, with its markup characters escaped.
  void append_escaped(std::string_view text, const Escaper* escaper);

  /// Appends `html` for `written`, a view of the source.
  void append_replacement(std::string_view html, std::string_view written, const Escaper* escaper);

  /// Appends the character that `escape`, a backslash and that character in the source, stands for.
  void append_backslash_escape(std::string_view escape);

  /// Appends the text to `text` as a paragraph of its own, and its segments to `map`.
  void render(bool is_exhaustive, std::string& text, SourceMap& map) const;

 private:
  std::string_view source_;
  bool has_map_;
  std::string html_;
  SourceMap map_;
};

}  // namespace millrace

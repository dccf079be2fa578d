// Any text, read as HTML or Markdown, has a consistent source map. HTML gives the same result
// however it is cut into chunks.
#include <string>

#include "formats/html/html_encoding.h"
#include "formats/html/rendering_checks.h"
#include "formats/markdown/markdown_renderer.h"
#include "fuzz/fuzz.h"

namespace millrace::test {

void fuzz(FuzzInput input) {
  const bool is_markdown = input.byte() % 2 == 1;
  const bool is_exhaustive = input.byte() % 2 == 1;
  const std::size_t chunk_size = 1 + input.byte() % 48;
  std::string source;
  append_repaired_utf8(input.rest, source);
  if (is_markdown) {
    const MarkdownSettings settings{.path = "", .is_exhaustive = is_exhaustive, .has_map = true};
    return require(is_consistent(render_markdown(source, settings), source));
  }
  find_html_encoding(input.rest);
  const auto whole = render_in_chunks(source, source.size(), is_exhaustive);
  const auto chunked = render_in_chunks(source, chunk_size, is_exhaustive);
  require(is_consistent(whole, source));
  require(chunked.text == whole.text);
  require(list_character_origins(chunked) == list_character_origins(whole));
}

}  // namespace millrace::test

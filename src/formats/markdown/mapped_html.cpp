#include "formats/markdown/mapped_html.h"

#include "formats/html/html_renderer.h"

namespace millrace {

const Escaper markdown_escaper = [](std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("\\`*_~[]<>&|#").contains(byte)) escaped += '\\';
    escaped += byte;
  }
  return escaped;
};

void MappedHtml::append_verbatim(std::string_view html, const Escaper* escaper) {
  if (has_map_ && !html.empty()) {
    append_segment(map_, html_.size(), html.size(),
                   {static_cast<std::size_t>(html.data() - source_.data()), html.size(), escaper});
  }
  html_ += html;
}

void MappedHtml::append_escaped(std::string_view text, const Escaper* escaper) {
  std::size_t begin = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '<' && text[i] != '&') continue;
    append_verbatim(text.substr(begin, i - begin), escaper);
    append_replacement(text[i] == '<' ? "&lt;" : "&amp;", text.substr(i, 1), escaper);
    begin = i + 1;
  }
  append_verbatim(text.substr(begin), escaper);
}

void MappedHtml::append_replacement(std::string_view html, std::string_view written,
                                    const Escaper* escaper) {
  if (has_map_) {
    const std::size_t offset = written.data() - source_.data();
    append_segment(map_, html_.size(), html.size(), {offset, written.size(), escaper, false});
  }
  html_ += html;
}

void MappedHtml::append_backslash_escape(std::string_view escape) {
  append_replacement(html_escaper(escape.substr(1)), escape, &markdown_escaper);
}

void MappedHtml::render(bool is_exhaustive, std::string& text, SourceMap& map) const {
  constexpr std::string_view separator = "\n\n";
  const std::size_t previous_size = text.size();
  if (previous_size != 0) text += separator;
  SourceMap html_map;
  render_html(html_, is_exhaustive, text, has_map_ ? &html_map : nullptr);
  if (previous_size != 0 && text.size() == previous_size + separator.size()) {
    text.resize(previous_size);
  }
  const SourceMap composed = compose_source_maps(html_map, map_);
  map.insert(map.end(), composed.begin(), composed.end());
}

}  // namespace millrace

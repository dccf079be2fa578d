#include "formats/html/record_markup.h"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/html/html_renderer.h"
#include "formats/record.h"

namespace millrace {
namespace {

/// With `Markup::automatic`, leaves out the values that have no markup.
MappedText::Content render_record(const InputSource& source, std::string_view text,
                                  std::span<const std::size_t> value_offsets, bool has_map) {
  const bool renders_all = source.options->markup == InputOptions::Markup::html;
  TextFlow joined(source.is_exhaustive(), has_map);
  MappedText::Content content;
  for (std::size_t i = 0; i < std::max<std::size_t>(value_offsets.size(), 1); ++i) {
    const std::size_t begin = value_offsets.empty() ? 0 : value_offsets[i];
    const std::size_t end = i + 1 < value_offsets.size()
                                ? value_offsets[i + 1] - ValueJoiner::separator.size()
                                : text.size();
    HtmlRenderer renderer(
        {.is_exhaustive = source.is_exhaustive(), .has_map = has_map, .source_offset = begin});
    renderer.render_chunk(text.substr(begin, end - begin), true);
    if (!renders_all && !renderer.has_markup()) continue;
    renderer.take_output(content.text, content.map);
    joined.append_paragraph(content.text, content.map);
  }
  joined.take_output(content.text, content.map);
  if (has_map) assign_positions(content.map, text, 0, {});
  return content;
}

}  // namespace

void emit_record_markup(const InputSource& source, const Lines& written,
                        std::span<const std::size_t> value_offsets, const EditTranslator& translate,
                        const DocumentCallback& on_document) {
  std::string text = render_record(source, written, value_offsets, false).text;
  text.reserve(text.size() + PaddedView::padding);
  const MappedText mapped([&] { return render_record(source, written, value_offsets, true); });
  Document rendered_document = written.document();
  rendered_document.locator = &mapped;
  const Lines rendered({text.data(), text.size()}, rendered_document, 0, {});

  if (source.options->markup == InputOptions::Markup::html) {
    const auto translate_to_file = [&](std::vector<Edit>& edits) {
      mapped.translate_edits(edits);
      translate(edits);
    };
    return on_document(rendered, translate ? EditTranslator(translate_to_file) : EditTranslator());
  }
  Document document = written.document();
  if (!text.empty() && text != std::string_view(written)) document.rendered = &rendered;
  on_document(Lines(written, document, 0, {}), translate);
}

}  // namespace millrace

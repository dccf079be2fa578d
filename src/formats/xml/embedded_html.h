#pragma once

#include <string_view>

#include "formats/input_source.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// Whether `text` has what may be a tag or a character reference.
bool may_have_html(std::string_view text);

/// Appends the rendered `range` of `content` to `out`, mapped to the source of `content`. Unless
/// the range is certain to be HTML, appends what rendering omits to `deferred`.
void render_embedded_html(const InputSource& source, const MappedString& content,
                          const XmlText::HtmlRange& range, MappedString& out,
                          MappedString& deferred);

}  // namespace millrace

// RSS and Atom feeds, including WordPress exports. Each item or entry is a record.
#pragma once

#include <memory>

#include "formats/xml/xml_source.h"

namespace millrace {

/// Whether the first chunk of `xml` is the start of a feed.
bool is_feed(const XmlSource& xml);

std::unique_ptr<BlockReader> open_feed(const OpenRequest& request, XmlSource xml);

}  // namespace millrace

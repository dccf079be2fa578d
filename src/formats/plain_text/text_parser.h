#pragma once

#include <memory>

#include "formats/block.h"

namespace millrace {

/// Returns the stateless parser of all plain text blocks.
std::shared_ptr<BlockParser> get_plain_text_parser();

/// Emits the valid body of `block` as a range of a document that is a whole file. An empty file is
/// emitted only by an exhaustive read, which must account for every document.
BlockStats emit_text_block(const Block& block, const SourceLocator* locator,
                           const EditTranslator& translate, const DocumentCallback& on_document);

}  // namespace millrace

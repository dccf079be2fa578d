#pragma once

#include <cstddef>
#include <span>

#include "formats/block.h"

namespace millrace {

/// The part of `Record::emit` that renders HTML: in place of `written` for `Markup::html`, and as
/// `Document::rendered` for `Markup::automatic`. Each value is rendered separately.
void emit_record_markup(const InputSource& source, const Lines& written,
                        std::span<const std::size_t> value_offsets, const EditTranslator& translate,
                        const DocumentCallback& on_document);

}  // namespace millrace

#pragma once

#include <memory>

#include "formats/input_format.h"

namespace millrace {

/// Returns a reader that cuts `text` into blocks of lines. An empty file yields one empty block.
std::unique_ptr<BlockReader> make_text_reader(const OpenRequest& request, DecodedText text);

}  // namespace millrace

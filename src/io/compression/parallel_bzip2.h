#pragma once

#include <memory>

#include "io/compression/decompressor.h"

namespace millrace {

/// Returns a decompressor that runs libbz2 on each block in its own thread, or null if `limits`
/// does not allow two concurrent blocks.
std::unique_ptr<Decompressor> make_parallel_bzip2_decompressor(DecompressorLimits limits);

}  // namespace millrace

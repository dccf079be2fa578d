#pragma once

#include <memory>
#include <stop_token>

#include "formats/input_source.h"
#include "io/byte_stream.h"

namespace millrace {

/// Runs `InputOptions::pre` on a local file, and streams its standard output. The last read throws
/// if the command fails. A stop request or the stream's destruction kills it.
std::unique_ptr<ByteStream> run_preprocessor(const InputSource& source, bool is_empty_file,
                                             const std::stop_token& stop);

}  // namespace millrace

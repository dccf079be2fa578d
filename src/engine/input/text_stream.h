#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "engine/input/input_file.h"
#include "engine/input/input_setup.h"
#include "io/byte_stream.h"
#include "io/charset/decoding_stream.h"
#include "io/compression/compression.h"

namespace millrace {

/// A file from its start: decompressed, without its byte order mark, and decoded unless it is in
/// UTF-8. UTF-8 is not validated here, because workers can validate it in parallel.
class TextStream final : public ByteStream {
 public:
  /// `range` starts at 0. In `TextMode::aligned`, which is for a second read, the file must be as
  /// it was listed.
  TextStream(const InputSetup& setup, const FileRange& range, TextMode mode,
             const std::stop_token& stop);

  /// `stored` yields the stored bytes of `file`.
  TextStream(const InputSetup& setup, const InputFile& file, TextMode mode,
             std::unique_ptr<ByteStream> stored, DecompressorLimits limits);

  std::size_t read(char* buffer, std::size_t size) override { return text_->read(buffer, size); }

  /// How the file is stored. The encoding includes the file's byte order mark.
  const Encoding& encoding() const { return encoding_; }
  const Compression* compression() const { return compression_; }

  /// Whether the text is the stored bytes after any byte order mark.
  bool is_as_stored() const { return compression_ == nullptr && encoding_.is_utf8(); }

  /// The file's format, or the JSON or HTML that its content selects although its name does not.
  const InputFormat& format() const { return *format_; }

  /// Null for UTF-8.
  const std::shared_ptr<DecodingStream>& decoder() const { return decoder_; }

  /// Returns the size of the UTF-8 byte order mark that the stream omits.
  std::size_t get_bom_size() const { return decoder_ ? 0 : encoding_.bom().size(); }

 private:
  const Compression* compression_;
  Encoding encoding_;
  const InputFormat* format_;
  std::shared_ptr<DecodingStream> decoder_;
  std::shared_ptr<ByteStream> text_;
};

/// Opens the stored bytes of a file, or the output of its preprocessor. `range` starts at 0.
std::unique_ptr<ByteStream> open_stored_bytes(const InputSetup& setup, const FileRange& range,
                                              TextMode mode, const std::stop_token& stop);

/// Returns `text`, which is UTF-8 from the byte `offset` of a file. If its invalid bytes are
/// replaced in an exhaustive read, the result throws where they are text in another encoding.
std::unique_ptr<ByteStream> check_replaced_bytes(const InputSetup& setup, const InputSource& source,
                                                 std::unique_ptr<ByteStream> text,
                                                 std::uint64_t offset);

/// Returns the `OpenRequest::open_file` of `file`.
std::function<std::unique_ptr<File>()> get_file_opener(const InputSetup& setup,
                                                       const InputFile& file);

/// Whether a file that is plain text only by default must be read as HTML, since it starts as a
/// page does. The source of a template does not count, as its code may hold the text.
bool detect_html(const InputFile& file, const InputSource& source, std::string_view prefix);

/// Whether a file that is plain text only by default must be read as JSON, for its escapes.
/// `prefix` is as in PeekedStream. Throws if the file is only partly JSON.
bool detect_json(const InputFile& file, const InputSource& source, std::string_view prefix,
                 const Encoding& encoding);

/// Returns the encoding that the byte order mark of `prefix` or the options select.
Encoding detect_encoding(const InputSetup& setup, std::string_view prefix, TextMode mode);

}  // namespace millrace

#include "engine/input/text_stream.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "base/workers.h"
#include "engine/input/preprocessor.h"
#include "formats/json/json_tokens.h"
#include "formats/unsupported_formats.h"
#include "io/charset/encoding_check.h"
#include "io/charset/utf8_detection.h"
#include "io/peeked_stream.h"

namespace millrace {
namespace {

constexpr std::size_t max_incomplete_utf8_size = 3;

bool has_non_ascii_byte(std::string_view bytes) {
  unsigned char bits = 0;
  for (const char byte : bytes) bits |= byte;
  return bits >= 0x80;
}

/// Whether `prefix` is clearly UTF-8. An ambiguous prefix is left to reject_utf8_text.
bool starts_as_utf8(std::string_view prefix, const Encoding& encoding) {
  const std::string_view valid = prefix.substr(0, find_invalid_utf8(prefix));
  const bool may_be_cut = prefix.size() == PeekedStream::max_prefix_size;
  if (prefix.size() - valid.size() > (may_be_cut ? max_incomplete_utf8_size : 0)) return false;
  return has_non_ascii_byte(valid) && detect_utf8(valid, encoding) == Utf8Detection::utf8;
}

/// Delivers `sample`, which was read from `source`, and then the rest of `source`.
class SampleReplayStream final : public ByteStream {
 public:
  SampleReplayStream(std::string sample, std::unique_ptr<ByteStream> source)
      : sample_(std::move(sample)), source_(std::move(source)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    if (offset_ == sample_.size()) return source_->read(buffer, size);
    const std::size_t count = sample_.copy(buffer, size, offset_);
    offset_ += count;
    return count;
  }

 private:
  std::string sample_;
  std::size_t offset_ = 0;
  std::unique_ptr<ByteStream> source_;
};

/// An ASCII prefix cannot contradict a declaration, and a late declaration is not in it, so this
/// reads on until just after the first other byte. It may replace `peeked` with an equal stream.
std::string sample_declared_encoding(const InputSetup& setup, const InputFormat& format,
                                     std::unique_ptr<PeekedStream>& peeked) {
  constexpr std::size_t step_size = PeekedStream::max_prefix_size;
  constexpr std::size_t max_sample_size = 512 * kib;
  std::string name = format.find_declared_encoding(peeked->prefix());
  if (peeked->prefix().size() < step_size || has_non_ascii_byte(peeked->prefix()) ||
      (setup.encoding.is_utf8() && name == setup.encoding.name())) {
    return name;
  }
  std::string sample;
  bool is_ascii = true;
  for (bool has_more = true; has_more;) {
    const std::size_t size = sample.size();
    sample.resize(size + step_size);
    const std::size_t count = peeked->read_fully(&sample[size], step_size);
    sample.resize(size + count);
    has_more = is_ascii && count == step_size && sample.size() < max_sample_size;
    is_ascii = is_ascii && !has_non_ascii_byte(std::string_view(sample).substr(size));
  }
  if (!is_ascii) name = format.find_declared_encoding(sample);
  peeked = std::make_unique<PeekedStream>(
      std::make_unique<SampleReplayStream>(std::move(sample), std::move(peeked)));
  return name;
}

bool may_detect_format(const InputFile& file, const InputSource& source) {
  return source.is_exhaustive() && source.mode != TextMode::raw &&
         file.format_index == plain_text_format_index && is_format_implicit(*source.options);
}

}  // namespace

std::unique_ptr<ByteStream> open_stored_bytes(const InputSetup& setup, const FileRange& range,
                                              TextMode mode, const std::stop_token& stop) {
  const InputFile& file = *range.file;
  switch (file.kind) {
    case InputFile::Kind::regular:
      return setup.version_checker.open_stream(
          setup.files.open(file.path), range, 0,
          VersionChecker::AllowAppend{mode != TextMode::aligned});
    case InputFile::Kind::memory:
      return stream_memory(file.get_memory());
    case InputFile::Kind::pipe:
      return stream_pipe(setup.files.open(file.path), stop);
    case InputFile::Kind::preprocessed:
      return run_preprocessor(file.to_source(setup.options), file.size == 0, stop);
    default:
      return stream_pipe(setup.files.open_standard_input(), stop);
  }
}

std::unique_ptr<ByteStream> check_replaced_bytes(const InputSetup& setup, const InputSource& source,
                                                 std::unique_ptr<ByteStream> text,
                                                 std::uint64_t offset) {
  if (!source.is_exhaustive() || !source.replaces_bad_bytes() || source.mode == TextMode::raw) {
    return text;
  }
  return reject_legacy_text(std::move(text), std::string(source.path), setup.encoding, offset);
}

// A decompressor may consume unbounded input before it produces a block, so each read checks
// `stop`.
TextStream::TextStream(const InputSetup& setup, const FileRange& range, TextMode mode,
                       const std::stop_token& stop)
    : TextStream(setup, *range.file, mode,
                 observe_reads(open_stored_bytes(setup, range, mode, stop),
                               [stop](std::size_t /*size*/) { check_stop(stop); }),
                 setup.decompressor_limits()) {}

TextStream::TextStream(const InputSetup& setup, const InputFile& file, TextMode mode,
                       std::unique_ptr<ByteStream> stored, DecompressorLimits limits)
    : compression_(file.get_compression()), format_(&file.get_format()) {
  std::unique_ptr<ByteStream> bytes = std::move(stored);
  if (compression_ != nullptr)
    bytes = decompress(*compression_, std::move(bytes), file.path, limits);
  if (format_->is_binary) {
    text_ = std::move(bytes);
    return;
  }
  auto peeked = std::make_unique<PeekedStream>(std::move(bytes));
  encoding_ = detect_encoding(setup, peeked->prefix(), mode);
  const InputSource source = file.to_source(setup.options, mode);
  if (detect_html(file, source, peeked->prefix())) format_ = &html_format;
  if (format_->find_declared_encoding != nullptr && encoding_.bom().empty()) {
    const std::string name = sample_declared_encoding(setup, *format_, peeked);
    if (!name.empty()) encoding_ = Encoding::from_name(name, file.path);
  }
  const bool may_be_mislabeled = source.is_exhaustive() && mode != TextMode::raw &&
                                 !encoding_.is_utf8() && encoding_.bom().empty();
  if (may_be_mislabeled && starts_as_utf8(peeked->prefix(), encoding_)) {
    encoding_ = Encoding();
  }
  if (mode != TextMode::raw) check_format_is_supported(source, peeked->prefix(), encoding_);
  if (detect_json(file, source, peeked->prefix(), encoding_)) format_ = &json_format;
  if (encoding_.is_utf8()) {
    peeked->skip(encoding_.bom().size());
    text_ = check_replaced_bytes(setup, source, std::move(peeked), encoding_.bom().size());
    return;
  }
  bytes = std::move(peeked);
  if (may_be_mislabeled) {
    bytes = reject_utf8_text(std::move(bytes), file.path, encoding_);
  }
  text_ = decoder_ = std::make_shared<DecodingStream>(
      std::move(bytes), file.path,
      Decoding{encoding_, source.replaces_bad_bytes(), source.get_decoding_hint()});
}

std::function<std::unique_ptr<File>()> get_file_opener(const InputSetup& setup,
                                                       const InputFile& file) {
  if (file.kind != InputFile::Kind::regular || !file.get_format().is_binary ||
      file.get_compression() != nullptr)
    return {};
  return [&setup, &file] { return setup.files.open(file.path); };
}

bool detect_html(const InputFile& file, const InputSource& source, std::string_view prefix) {
  if (!may_detect_format(file, source)) return false;
  if (prefix.starts_with(utf8_byte_order_mark)) prefix.remove_prefix(utf8_byte_order_mark.size());
  prefix.remove_prefix(std::min(prefix.find_first_not_of(" \t\r\n"), prefix.size()));
  const auto starts_with = [&](std::string_view start) {
    return equal_ignoring_case(prefix.substr(0, start.size()), start);
  };
  return (starts_with("<!doctype html") || starts_with("<html")) && !prefix.contains("<?") &&
         !prefix.contains("<%");
}

bool detect_json(const InputFile& file, const InputSource& source, std::string_view prefix,
                 const Encoding& encoding) {
  if (!may_detect_format(file, source)) return false;
  const bool is_whole_file = prefix.size() < PeekedStream::max_prefix_size;
  std::string_view text = prefix.substr(encoding.bom().size());
  const std::size_t first = text.find_first_not_of(std::string_view(" \t\r\n\0", 5));
  if (first == text.npos || !std::string_view("{[\"").contains(text[first])) return false;
  std::string decoded;
  if (!encoding.is_utf8()) {
    text = decoded =
        decode_text(prefix, file.path, {.encoding = encoding, .replace_bad_bytes = true});
  }
  const JsonLikeness likeness = classify_json_prefix(text, is_whole_file);
  if (likeness == JsonLikeness::partial) {
    fail(Error::Kind::input,
         "{} starts as JSON with escapes but continues as other text; if it is JSON, set "
         "`input_format` jsonl, and otherwise replace the escapes with their characters",
         file.path);
  }
  return likeness == JsonLikeness::whole;
}

Encoding detect_encoding(const InputSetup& setup, std::string_view prefix, TextMode mode) {
  const std::optional<Encoding> marked = Encoding::from_bom(prefix);
  // Raw bytes may start like any byte order mark. Hadoop removes only that of UTF-8.
  const bool ignores_bom = mode == TextMode::raw && setup.encoding.is_utf8();
  return marked && (marked->is_utf8() || !ignores_bom) ? *marked : setup.encoding;
}

}  // namespace millrace

#include "io/compression/compression.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "io/compression/decompressor.h"

namespace millrace {
namespace {

constexpr std::array formats{&gzip_compression, &zlib_compression, &bzip2_compression,
                             &zstd_compression, &xz_compression};

constexpr auto tar_contractions = std::to_array<std::pair<std::string_view, const Compression*>>({
    {".tgz", &gzip_compression},
    {".tbz", &bzip2_compression},
    {".tbz2", &bzip2_compression},
    {".txz", &xz_compression},
    {".tzst", &zstd_compression},
});

std::string_view get_last_suffix(std::string_view path) {
  return path.substr(std::min(path.rfind('.'), path.size()));
}

class DecompressingStream final : public ByteStream {
 public:
  DecompressingStream(const Compression& compression, std::unique_ptr<ByteStream> source,
                      std::string path, DecompressorLimits limits)
      : name_(compression.name),
        decompressor_(compression.decompressor(limits)),
        source_(std::move(source)),
        path_(std::move(path)),
        memory_(limits.memory) {}

  std::size_t read(char* buffer, std::size_t size) override {
    size = std::min(size, gib);
    std::span<char> out(buffer, size);
    while (out.size() == size && size > 0) {
      if (in_.empty()) refill();
      if (source_ended_ && at_member_end_) break;
      at_member_end_ = step(out);
      if (source_ended_ && !at_member_end_ && out.size() == size) {
        fail(Error::Kind::input,
             "{} is truncated: its {} data ends at byte {}, before the end of a member; "
             "fetch or compress the file again",
             path_, name_, offset_);
      }
    }
    return size - out.size();
  }

 private:
  static constexpr std::size_t buffer_size = 64 * kib;

  void refill() {
    in_ = {buffer_.get(), source_ended_ ? 0 : source_->read(buffer_.get(), buffer_size)};
    offset_ += in_.size();
    source_ended_ = in_.empty();
  }

  bool step(std::span<char>& out) {
    try {
      return decompressor_->step(in_, out, source_ended_);
    } catch (const Decompressor::CorruptDataError& error) {
      fail(Error::Kind::input,
           "{} is corrupt or is not {}: {} near byte {}; "
           "fetch it again, or rename it if its suffix is wrong",
           path_, name_, error.what(), offset_ - in_.size());
    } catch (const Decompressor::WindowTooLargeError&) {
      fail(Error::Kind::limit,
           "{} needs more than {} to decompress; raise `memory`, or decompress it first", path_,
           format_size(memory_));
    }
  }

  std::string_view name_;
  std::unique_ptr<Decompressor> decompressor_;
  std::unique_ptr<ByteStream> source_;
  std::string path_;
  std::size_t memory_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
  std::string_view in_;
  std::uint64_t offset_ = 0;
  bool source_ended_ = false;
  bool at_member_end_ = false;
};

}  // namespace

const Compression* Compression::find_by_path(std::string_view path) {
  const std::string_view suffix = get_last_suffix(path);
  for (const Compression* format : formats) {
    if (equal_ignoring_case(suffix, format->suffix)) return format;
  }
  for (const auto& [contraction, format] : tar_contractions) {
    if (equal_ignoring_case(suffix, contraction)) return format;
  }
  return nullptr;
}

const Compression* Compression::from_path(std::string_view path) {
  if (const Compression* const format = find_by_path(path)) return format;
  const std::string_view suffix = get_last_suffix(path);
  static constexpr std::array<std::string_view, 4> unsupported{".snappy", ".lz4", ".lzo",
                                                               ".lzo_deflate"};
  for (const std::string_view known : unsupported) {
    if (!equal_ignoring_case(suffix, known)) continue;
    fail(Error::Kind::input,
         "{}: {} files cannot be read; decompress it first (hadoop fs -text can), "
         "or leave it out with `exclude` '*{}'",
         path, suffix, suffix);
  }
  return nullptr;
}

const Compression* Compression::from_signature(std::string_view first_bytes) {
  for (const Compression* format : formats) {
    if (format->has_signature != nullptr && format->has_signature(first_bytes)) return format;
  }
  return nullptr;
}

const Compression& Compression::from_name(std::string_view name, std::string_view option) {
  constexpr std::string_view package = "org.apache.hadoop.io.compress.";
  std::string_view codec_name = name.substr(name.starts_with(package) ? package.size() : 0);
  if (codec_name == "DeflateCodec")
    codec_name = zlib_compression.hadoop_codec;  // Hadoop's own alias.
  for (const Compression* format : formats) {
    for (const auto known : {format->name, format->suffix.substr(1), format->hadoop_codec}) {
      if (!known.empty() && equal_ignoring_case(known, codec_name)) return *format;
    }
  }
  fail(Error::Kind::usage, "{}: cannot write \"{}\"; choose gzip, deflate, bzip2, zstd or xz",
       option, escape_control_characters(name));
}

std::unique_ptr<ByteStream> decompress(const Compression& compression,
                                       std::unique_ptr<ByteStream> source, std::string path,
                                       DecompressorLimits limits) {
  return std::make_unique<DecompressingStream>(compression, std::move(source), std::move(path),
                                               limits);
}

}  // namespace millrace

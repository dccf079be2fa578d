#include <lzma.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "io/compression/decompressor.h"

namespace millrace {
namespace {

struct Liblzma {
  SharedLibrary library{"liblzma.so.5", "liblzma5"};
  MILLRACE_IMPORT_FUNCTION(lzma_code);
  MILLRACE_IMPORT_FUNCTION(lzma_end);
  MILLRACE_IMPORT_FUNCTION(lzma_lzma_preset);
  MILLRACE_IMPORT_FUNCTION(lzma_memusage);
  MILLRACE_IMPORT_FUNCTION(lzma_stream_buffer_bound);
  MILLRACE_IMPORT_FUNCTION(lzma_stream_buffer_encode);
  MILLRACE_IMPORT_FUNCTION(lzma_stream_decoder);
  MILLRACE_IMPORT_FUNCTION(lzma_stream_decoder_mt);
};

const Liblzma& load_lzma() {
  static const Liblzma functions;
  return functions;
}

/// The memory needed to decompress the xz command's default preset.
constexpr std::size_t default_xz_memory = 9 * mib;

class XzDecompressor final : public Decompressor {
 public:
  /// Decompression is parallel only if block headers store their sizes, as with `xz -T0`.
  explicit XzDecompressor(DecompressorLimits limits) {
    lzma_mt options{};
    options.flags = LZMA_CONCATENATED | LZMA_TELL_UNSUPPORTED_CHECK;
    options.threads = limits.threads;
    options.memlimit_threading = options.memlimit_stop = limits.memory;
    const lzma_ret status =
        limits.threads > 1
            ? load_lzma().lzma_stream_decoder_mt(&stream_, &options)
            : load_lzma().lzma_stream_decoder(&stream_, limits.memory, options.flags);
    if (status != LZMA_OK) throw std::bad_alloc();
  }

  ~XzDecompressor() override { load_lzma().lzma_end(&stream_); }

  bool step(std::string_view& in, std::span<char>& out, bool last) override {
    const lzma_ret status = run_decoder(in, out, last);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_MEMLIMIT_ERROR) throw WindowTooLargeError();
    if (status == LZMA_FORMAT_ERROR) throw CorruptDataError("there is no valid header");
    if (status == LZMA_OK || status == LZMA_BUF_ERROR) return false;
    if (status != LZMA_STREAM_END) throw CorruptDataError("the data or its checksum is wrong");
    return true;
  }

  /// A decoder with a 1-byte limit stops at the first block and reports the memory that it needs.
  static std::size_t get_read_memory(std::string_view first_bytes) {
    XzDecompressor probe({.memory = 1});
    std::array<char, 1> buffer{};
    std::span<char> out(buffer);
    probe.run_decoder(first_bytes, out, false);
    return std::max<std::size_t>(load_lzma().lzma_memusage(&probe.stream_) + 128 * kib,
                                 default_xz_memory);
  }

 private:
  lzma_ret run_decoder(std::string_view& in, std::span<char>& out, bool last) {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = load_lzma().lzma_code(&stream_, last ? LZMA_FINISH : LZMA_RUN);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    return status;
  }

  lzma_stream stream_ = LZMA_STREAM_INIT;
};

void compress_xz(std::string_view bytes, std::string& out) {
  // Members are small, so a larger dictionary would find nothing more. The default preset takes
  // three times as long or more, to save a tenth.
  lzma_options_lzma options{};
  load_lzma().lzma_lzma_preset(&options, 3);
  options.dict_size = std::clamp<std::size_t>(bytes.size(), LZMA_DICT_SIZE_MIN, 512 * kib);
  std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
  std::size_t output_size = out.size();
  out.resize(output_size + load_lzma().lzma_stream_buffer_bound(bytes.size()));
  const lzma_ret status = load_lzma().lzma_stream_buffer_encode(
      filters.data(), LZMA_CHECK_CRC64, nullptr,
      reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
      reinterpret_cast<std::uint8_t*>(out.data()), &output_size, out.size());
  if (status != LZMA_OK) {
    fail(Error::Kind::output, "cannot compress: xz error {}", static_cast<int>(status));
  }
  out.resize(output_size);
}

}  // namespace

constinit const Compression xz_compression{
    .name = "xz",
    .suffix = ".xz",
    .hadoop_codec = "",
    .has_signature = [](std::string_view start) { return start.starts_with("\xFD\x37zXZ"); },
    .compress = compress_xz,
    .compress_memory = 8 * mib,
    .read_memory = XzDecompressor::get_read_memory,
    .min_read_memory = default_xz_memory,
    .read_memory_factor_per_thread = 7,  // A block is three dictionaries long; two are buffered.
    .decompressor = [](DecompressorLimits limits) -> std::unique_ptr<Decompressor> {
      return std::make_unique<XzDecompressor>(limits);
    },
};

}  // namespace millrace

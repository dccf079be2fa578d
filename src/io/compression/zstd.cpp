#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_getFrameHeader.
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <new>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "io/compression/decompressor.h"

namespace millrace {
namespace {

struct Libzstd {
  SharedLibrary library{"libzstd.so.1", "libzstd1"};
  MILLRACE_IMPORT_FUNCTION(ZSTD_CCtx_setParameter);
  MILLRACE_IMPORT_FUNCTION(ZSTD_DCtx_setParameter);
  MILLRACE_IMPORT_FUNCTION(ZSTD_compress2);
  MILLRACE_IMPORT_FUNCTION(ZSTD_compressBound);
  MILLRACE_IMPORT_FUNCTION(ZSTD_createCCtx);
  MILLRACE_IMPORT_FUNCTION(ZSTD_createDCtx);
  MILLRACE_IMPORT_FUNCTION(ZSTD_decompressStream);
  MILLRACE_IMPORT_FUNCTION(ZSTD_freeCCtx);
  MILLRACE_IMPORT_FUNCTION(ZSTD_freeDCtx);
  MILLRACE_IMPORT_FUNCTION(ZSTD_getErrorCode);
  MILLRACE_IMPORT_FUNCTION(ZSTD_getErrorName);
  MILLRACE_IMPORT_FUNCTION(ZSTD_getFrameHeader);
  MILLRACE_IMPORT_FUNCTION(ZSTD_isError);
};

const Libzstd& load_zstd() {
  static const Libzstd functions;
  return functions;
}

constexpr std::size_t decoder_overhead = mib;

/// The largest window of any level below --ultra.
constexpr std::size_t default_window_size = 8 * mib;

class ZstdDecompressor final : public Decompressor {
 public:
  explicit ZstdDecompressor(std::size_t memory) {
    if (!context_) throw std::bad_alloc();
    const std::size_t window = memory - std::min(memory, decoder_overhead);
    const int log = static_cast<int>(std::bit_width(window)) - 1;
    load_zstd().ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                                       std::clamp(log, ZSTD_WINDOWLOG_MIN, ZSTD_WINDOWLOG_MAX));
  }

  bool step(std::string_view& in, std::span<char>& out, bool /*last*/) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const std::size_t status = load_zstd().ZSTD_decompressStream(context_.get(), &target, &source);
    in.remove_prefix(source.pos);
    out = out.subspan(target.pos);
    const ZSTD_ErrorCode code = load_zstd().ZSTD_getErrorCode(status);
    if (code == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (code == ZSTD_error_frameParameter_windowTooLarge) throw WindowTooLargeError();
    if (code == ZSTD_error_prefix_unknown) throw CorruptDataError("there is no valid header");
    if (code != ZSTD_error_no_error) throw CorruptDataError(load_zstd().ZSTD_getErrorName(status));
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&::ZSTD_freeDCtx)> context_{load_zstd().ZSTD_createDCtx(),
                                                                  load_zstd().ZSTD_freeDCtx};
};

std::size_t get_zstd_read_memory(std::string_view first_bytes) {
  ZSTD_frameHeader header{};
  const bool known =
      load_zstd().ZSTD_getFrameHeader(&header, first_bytes.data(), first_bytes.size()) == 0;
  const std::size_t window = known ? std::min<std::size_t>(header.windowSize, 4 * gib) : 0;
  return std::bit_ceil(std::max(window, default_window_size)) + decoder_overhead;
}

void compress_zstd(std::string_view bytes, std::string& out) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&::ZSTD_freeCCtx)> context(
      load_zstd().ZSTD_createCCtx(), load_zstd().ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  load_zstd().ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t output_size = out.size();
  out.resize(output_size + load_zstd().ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      load_zstd().ZSTD_compress2(context.get(), out.data() + output_size, out.size() - output_size,
                                 bytes.data(), bytes.size());
  if (load_zstd().ZSTD_isError(size) != 0) {
    fail(Error::Kind::output, "cannot compress: {}", load_zstd().ZSTD_getErrorName(size));
  }
  out.resize(output_size + size);
}

}  // namespace

constinit const Compression zstd_compression{
    .name = "zstd",
    .suffix = ".zst",
    .hadoop_codec = "ZStandardCodec",
    .has_signature = [](std::string_view start) { return start.starts_with("\x28\xB5\x2F\xFD"); },
    .compress = compress_zstd,
    .compress_memory = 2 * mib,
    .read_memory = get_zstd_read_memory,
    .min_read_memory = default_window_size + decoder_overhead,
    .decompressor = [](DecompressorLimits limits) -> std::unique_ptr<Decompressor> {
      return std::make_unique<ZstdDecompressor>(limits.memory);
    },
};

}  // namespace millrace

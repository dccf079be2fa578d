#include <bzlib.h>

#include <new>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "io/compression/bzip2_blocks.h"
#include "io/compression/decompressor.h"
#include "io/compression/parallel_bzip2.h"

namespace millrace {
namespace {

struct Libbz2 {
  SharedLibrary library{"libbz2.so.1.0", "libbz2-1.0"};
  MILLRACE_IMPORT_FUNCTION(BZ2_bzBuffToBuffCompress);
  MILLRACE_IMPORT_FUNCTION(BZ2_bzDecompress);
  MILLRACE_IMPORT_FUNCTION(BZ2_bzDecompressEnd);
  MILLRACE_IMPORT_FUNCTION(BZ2_bzDecompressInit);
};

const Libbz2& load_bzip2() {
  static const Libbz2 functions;
  return functions;
}

class Bzip2Decompressor final : public Decompressor {
 public:
  ~Bzip2Decompressor() override { end_member(); }

  bool step(std::string_view& in, std::span<char>& out, bool /*last*/) override {
    if (!in_member_ && load_bzip2().BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK)
      throw std::bad_alloc();
    in_member_ = true;
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = static_cast<unsigned>(in.size());
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int status = load_bzip2().BZ2_bzDecompress(&stream_);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_DATA_ERROR_MAGIC) throw CorruptDataError("there is no valid header");
    if (status < 0) throw CorruptDataError("the data or its checksum is wrong");
    if (status == BZ_STREAM_END) end_member();
    return !in_member_;
  }

 private:
  void end_member() {
    if (in_member_) load_bzip2().BZ2_bzDecompressEnd(&stream_);
    in_member_ = false;
  }

  bz_stream stream_{};
  bool in_member_ = false;
};

void compress_bzip2(std::string_view bytes, std::string& out) {
  // libbz2 has 32-bit sizes, so input is split into members of 1 GiB.
  do {
    const std::string_view chunk = bytes.substr(0, gib);
    const std::size_t output_size = out.size();
    auto size = static_cast<unsigned>(chunk.size() + chunk.size() / 100 + 600);
    out.resize(output_size + size);
    const int status = load_bzip2().BZ2_bzBuffToBuffCompress(
        out.data() + output_size, &size, const_cast<char*>(chunk.empty() ? "" : chunk.data()),
        static_cast<unsigned>(chunk.size()), 9, 0, 0);
    if (status != BZ_OK) fail(Error::Kind::output, "cannot compress: bzip2 error {}", status);
    out.resize(output_size + size);
    bytes.remove_prefix(chunk.size());
  } while (!bytes.empty());
}

}  // namespace

constinit const Compression bzip2_compression{
    .name = "bzip2",
    .suffix = ".bz2",
    .hadoop_codec = "BZip2Codec",
    .has_signature = has_bzip2_signature,
    .compress = compress_bzip2,
    .compress_memory = 8 * mib,
    .read_memory = nullptr,
    .min_read_memory = 4 * mib,
    .read_memory_factor_per_thread = 4,
    .decompressor = [](DecompressorLimits limits) -> std::unique_ptr<Decompressor> {
      if (auto parallel = make_parallel_bzip2_decompressor(limits)) return parallel;
      return std::make_unique<Bzip2Decompressor>();
    },
};

}  // namespace millrace

// gzip and zlib, the two wrappers of deflate, through ISA-L.

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "io/compression/decompressor.h"

namespace millrace {
namespace {

struct Libisal {
  SharedLibrary library{"libisal.so.2", "libisal2"};
  MILLRACE_IMPORT_FUNCTION(isal_deflate);
  MILLRACE_IMPORT_FUNCTION(isal_deflate_init);
  MILLRACE_IMPORT_FUNCTION(isal_gzip_header_init);
  MILLRACE_IMPORT_FUNCTION(isal_inflate);
  MILLRACE_IMPORT_FUNCTION(isal_inflate_init);
  MILLRACE_IMPORT_FUNCTION(isal_inflate_reset);
  MILLRACE_IMPORT_FUNCTION(isal_read_gzip_header);
  MILLRACE_IMPORT_FUNCTION(isal_read_zlib_header);
};

const Libisal& load_isal() {
  static const Libisal functions;
  return functions;
}

enum class Wrapper { gzip, zlib };

constexpr std::string_view gzip_signature = "\x1F\x8B\x08";

bool has_gzip_signature(std::string_view start) {
  return start.starts_with(gzip_signature);
}

std::uint8_t* as_bytes(const char* text) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text));
}

class Inflater final : public Decompressor {
 public:
  explicit Inflater(Wrapper wrapper) : wrapper_(wrapper) {
    load_isal().isal_inflate_init(&state_);
    start_member();
  }

  bool step(std::string_view& in, std::span<char>& out, bool /*last*/) override {
    if (skip_padding(in)) return true;
    if (read_ahead_.empty()) return inflate(in, out);
    std::string_view ahead = read_ahead_;
    inflate(ahead, out);  // Too few bytes to be a whole member.
    read_ahead_.erase(0, read_ahead_.size() - ahead.size());
    return false;
  }

 private:
  /// As in gzip, zero bytes may follow a member; tapes and block devices add them. Returns whether
  /// the input so far ends in such bytes.
  bool skip_padding(std::string_view& in) {
    if (wrapper_ != Wrapper::gzip || !has_member_ || checked_header_size_ != 0) return false;
    read_ahead_.erase(0, read_ahead_.find_first_not_of('\0'));
    if (!read_ahead_.empty()) return false;
    in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
    return in.empty();
  }

  void start_member() {
    load_isal().isal_inflate_reset(&state_);
    load_isal().isal_gzip_header_init(&gzip_header_);
    state_.crc_flag = wrapper_ == Wrapper::gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB_NO_HDR_VER;
    checked_header_size_ = 0;
    in_header_ = true;
  }

  bool inflate(std::string_view& in, std::span<char>& out) {
    if (in_header_) check_first_bytes(in);
    state_.next_in = as_bytes(in.data());
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = as_bytes(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    if (in_header_) read_header();
    const int status = in_header_ ? ISAL_DECOMP_OK : load_isal().isal_inflate(&state_);
    // On some invalid streams ISA-L leaves `avail_in` outside the input.
    if (state_.avail_in > in.size()) throw CorruptDataError("the data is invalid");
    in.remove_prefix(in.size() - state_.avail_in);
    out = out.last(state_.avail_out);
    if (status == ISAL_INCORRECT_CHECKSUM) throw CorruptDataError("the checksum is wrong");
    if (status != ISAL_DECOMP_OK) throw CorruptDataError("the data is invalid");
    if (state_.block_state != ISAL_BLOCK_FINISH) return false;

    // ISA-L reads eight bytes at a time, which can reach past zlib's short trailer.
    for (int bit = state_.read_in_length % 8; bit < state_.read_in_length; bit += 8) {
      read_ahead_ += static_cast<char>(state_.read_in >> bit);
    }
    start_member();
    has_member_ = true;
    return read_ahead_.empty();
  }

  /// ISA-L validates a gzip header only once it has ten bytes, so shorter trailing garbage would be
  /// reported as truncation. It also ignores the reserved flags.
  void check_first_bytes(std::string_view in) {
    if (wrapper_ != Wrapper::gzip) return;
    for (const char byte : in.substr(0, gzip_signature.size() + 1 - checked_header_size_)) {
      const bool is_valid = checked_header_size_ < gzip_signature.size()
                                ? byte == gzip_signature[checked_header_size_]
                                : (byte & 0xE0) == 0;
      if (!is_valid) throw CorruptDataError("there is no valid header");
      ++checked_header_size_;
    }
  }

  /// Parses the header separately, because isal_inflate loses its state in a header that spans two
  /// buffers.
  void read_header() {
    isal_zlib_header zlib_header{};
    const int status = wrapper_ == Wrapper::gzip
                           ? load_isal().isal_read_gzip_header(&state_, &gzip_header_)
                           : load_isal().isal_read_zlib_header(&state_, &zlib_header);
    if (status == ISAL_END_INPUT && zlib_header.dict_flag == 0) return;
    if (status != ISAL_DECOMP_OK || zlib_header.dict_flag != 0) {
      throw CorruptDataError("there is no valid header");
    }
    in_header_ = false;
  }

  Wrapper wrapper_;
  inflate_state state_;
  isal_gzip_header gzip_header_;
  std::size_t checked_header_size_ = 0;
  bool in_header_ = true;
  bool has_member_ = false;
  std::string read_ahead_;
};

class Deflater final : public Compressor {
 public:
  explicit Deflater(Wrapper wrapper) {
    load_isal().isal_deflate_init(&stream_);
    stream_.gzip_flag = wrapper == Wrapper::gzip ? IGZIP_GZIP : IGZIP_ZLIB;
    stream_.level = 2;
    stream_.level_buf = workspace_.data();
    stream_.level_buf_size = static_cast<std::uint32_t>(workspace_.size());
  }

  void append(std::string_view bytes, bool last, std::string& out) override {
    while (last ? stream_.internal_state.state != ZSTATE_END : !bytes.empty()) {
      const std::string_view chunk = bytes.substr(0, mib);
      const std::size_t output_size = out.size();
      out.resize(output_size + chunk.size() / 2 + kib);
      stream_.next_in = as_bytes(chunk.empty() ? "" : chunk.data());
      stream_.avail_in = static_cast<std::uint32_t>(chunk.size());
      stream_.end_of_stream = last && chunk.size() == bytes.size() ? 1 : 0;
      stream_.next_out = as_bytes(out.data() + output_size);
      stream_.avail_out = static_cast<std::uint32_t>(out.size() - output_size);
      const int status = load_isal().isal_deflate(&stream_);
      if (status != COMP_OK) fail(Error::Kind::output, "cannot compress: ISA-L error {}", status);
      bytes.remove_prefix(chunk.size() - stream_.avail_in);
      out.resize(out.size() - stream_.avail_out);
    }
  }

 private:
  isal_zstream stream_;
  std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
};

template <Wrapper wrapper>
std::unique_ptr<Compressor> make_deflater() {
  return std::make_unique<Deflater>(wrapper);
}

template <Wrapper wrapper>
constexpr Compression make_format(std::string_view name, std::string_view suffix,
                                  std::string_view hadoop_codec) {
  return {
      .name = name,
      .suffix = suffix,
      .hadoop_codec = hadoop_codec,
      .has_signature = wrapper == Wrapper::gzip ? has_gzip_signature : nullptr,
      .compress = [](std::string_view bytes,
                     std::string& out) { make_deflater<wrapper>()->append(bytes, true, out); },
      .compress_memory = mib,
      .make_single_member_compressor = wrapper == Wrapper::zlib ? make_deflater<wrapper> : nullptr,
      .read_memory = nullptr,
      .min_read_memory = 256 * kib,
      .decompressor = [](DecompressorLimits /*limits*/) -> std::unique_ptr<Decompressor> {
        return std::make_unique<Inflater>(wrapper);
      },
  };
}

}  // namespace

constinit const Compression gzip_compression =
    make_format<Wrapper::gzip>("gzip", ".gz", "GzipCodec");
constinit const Compression zlib_compression =
    make_format<Wrapper::zlib>("zlib", ".deflate", "DefaultCodec");

}  // namespace millrace

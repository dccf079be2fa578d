#include <millrace/detail/encoding.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace millrace::detail {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

}  // namespace

void encode_double(double value, Buffer& out) {
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  const auto bits = std::bit_cast<std::uint64_t>(value);
  char* const cursor = out.ensure_capacity(8);
  store(cursor, __builtin_bswap64((bits & sign_bit) != 0 ? ~bits : bits | sign_bit));
  out.set_end(cursor + 8);
}

double decode_double(std::string_view& bytes) {
  const std::uint64_t bits = __builtin_bswap64(load<std::uint64_t>(bytes.data()));
  bytes.remove_prefix(8);
  return std::bit_cast<double>((bits & sign_bit) != 0 ? bits ^ sign_bit : ~bits);
}

void print_double(double value, Buffer& out) {
  // By default, to_chars would write 100000 as 1e+05.
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e16;
  char* const cursor = out.ensure_capacity(32);
  out.set_end(plain ? std::to_chars(cursor, cursor + 32, value, std::chars_format::fixed).ptr
                    : std::to_chars(cursor, cursor + 32, value).ptr);
}

void encode_terminated(std::string_view text, Buffer& out) {
  // The C library's searches and copy have no branch on the length of a word.
  if (text.find('\0') == std::string_view::npos && text.find('\1') == std::string_view::npos) {
    out.append(text);
    return out.append('\0');
  }
  char* cursor = out.ensure_capacity(2 * text.size() + 1);
  for (const char byte : text) {
    if (byte == 0 || byte == 1) [[unlikely]] {
      *cursor++ = 1;
      *cursor++ = static_cast<char>(byte + 1);
    } else {
      *cursor++ = byte;
    }
  }
  *cursor++ = 0;
  out.set_end(cursor);
}

std::string_view decode_terminated(std::string_view& bytes, std::string& scratch) {
  const std::size_t available = bytes.size();
  const std::string_view escaped = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(escaped.size() + 1);
  if (escaped.find('\1') == std::string_view::npos) return escaped;
  if (scratch.empty()) scratch.reserve(available);
  const std::size_t start = scratch.size();
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    scratch += escaped[i] == 1 ? static_cast<char>(escaped[++i] - 1) : escaped[i];
  }
  return std::string_view(scratch).substr(start);
}

}  // namespace millrace::detail

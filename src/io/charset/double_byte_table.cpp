#include "io/charset/double_byte_table.h"

#include <bit>
#include <cstring>

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "io/charset/private_use.h"

namespace millrace {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t high_bits = 0x8080808080808080;

/// Returns the code point that `bytes` encode, or -1 unless they encode exactly one.
UChar32 decode_single_character(UConverter* converter, std::string_view bytes) {
  ucnv_resetToUnicode(converter);
  UErrorCode status = U_ZERO_ERROR;
  const char* source = bytes.data();
  const char* const end = source + bytes.size();
  const UChar32 first = ucnv_getNextUChar(converter, &source, end, &status);
  if (status != U_ZERO_ERROR || source != end) return -1;
  ucnv_getNextUChar(converter, &source, end, &status);
  return status == U_INDEX_OUTOFBOUNDS_ERROR ? first : -1;
}

}  // namespace

std::unique_ptr<DoubleByteTable> DoubleByteTable::build(UConverter* converter) {
  UErrorCode status = U_ZERO_ERROR;
  ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  for (int ascii = 0; ascii < 0x80; ++ascii) {
    const auto byte = static_cast<char>(ascii);
    if (decode_single_character(converter, {&byte, 1}) != ascii) return nullptr;
  }
  auto table = std::make_unique<DoubleByteTable>();
  for (unsigned code = 0x8000; code <= 0xFFFF; ++code) {
    const std::array pair{static_cast<char>(code >> 8), static_cast<char>(code)};
    const UChar32 character = decode_single_character(converter, {pair.data(), pair.size()});
    if (character < 0 || character > 0xFFFF || U_IS_SURROGATE(character)) continue;
    if (is_private_use(character)) continue;  // Transcoder may replace it.
    Entry& entry = table->entries_[index(pair.data())];
    U8_APPEND_UNSAFE(entry.text.data(), entry.size, character);
  }
  return table;
}

char* DoubleByteTable::decode(std::string_view& bytes, char* out) const {
  const char* in = bytes.data();
  const char* const end = in + bytes.size();
  std::uint64_t word = 0;
  while (end - in >= static_cast<std::ptrdiff_t>(sizeof word)) {
    if ((*in & 0x80) != 0) {
      const Entry entry = entries_[index(in)];
      if (entry.size == 0) break;
      std::memcpy(out, &entry, sizeof entry);
      in += 2;
      out += entry.size;
      continue;
    }
    std::memcpy(&word, in, sizeof word);
    std::memcpy(out, &word, sizeof word);
    if ((word & high_bits) == 0) {
      in += sizeof word;
      out += sizeof word;
    } else {
      const int ascii = std::countr_zero(word & high_bits) / 8;
      in += ascii;
      out += ascii;
    }
  }
  bytes.remove_prefix(in - bytes.data());
  return out;
}

}  // namespace millrace

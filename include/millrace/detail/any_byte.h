#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace millrace::detail {

using ByteVector = std::uint8_t __attribute__((vector_size(16)));

/// Returns whether `predicate` holds for any byte of `text`, given also the byte at the same offset
/// in each of `others`. `predicate` receives single bytes or ByteVectors, so it must combine
/// comparisons with `|` and `&`. Matches are rare, so the scan has no early exit.
template <class Predicate, class... Others>
bool any_byte(const Predicate& predicate, std::string_view text, const Others*... others) {
  if (text.size() < sizeof(ByteVector)) {
    int matches = 0;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
      matches |= predicate(static_cast<std::uint8_t>(text[offset]),
                           static_cast<std::uint8_t>(others[offset])...);
    }
    return matches != 0;
  }
  const auto load_vector = [](const char* source) {
    ByteVector bytes;
    std::memcpy(&bytes, source, sizeof bytes);
    return bytes;
  };
  const std::size_t last_offset = text.size() - sizeof(ByteVector);
  auto matches = predicate(load_vector(&text[last_offset]), load_vector(others + last_offset)...);
  for (std::size_t offset = 0; offset < last_offset; offset += sizeof(ByteVector)) {
    matches |= predicate(load_vector(&text[offset]), load_vector(others + offset)...);
  }
  return std::bit_cast<__uint128_t>(matches) != 0;
}

}  // namespace millrace::detail

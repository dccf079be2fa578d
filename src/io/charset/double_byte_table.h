#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

struct UConverter;

namespace millrace {

/// A lookup table from each two-byte character of an encoding such as GBK or Big5 to UTF-8, built
/// from ICU. ICU itself converts through UTF-16, which is slower than counting the words.
class DoubleByteTable {
 public:
  /// `decode` may write this many bytes past the end of its output.
  static constexpr std::size_t max_overrun = 8;

  /// Returns null unless the encoding is ASCII-compatible.
  static std::unique_ptr<DoubleByteTable> build(UConverter* converter);

  /// Consumes ASCII and two-byte characters from the front of `bytes`, which starts at a character
  /// boundary. Stops at any other sequence or when fewer than 8 bytes remain. Two input bytes
  /// produce at most three. Returns the end of the output.
  char* decode(std::string_view& bytes, char* out) const;

 private:
  struct Entry {
    std::array<char, 3> text;
    std::uint8_t size;  ///< 0 if the pair is not one character.
  };

  static std::size_t index(const char* pair) {
    return (pair[0] & 0x7F) << 8 | static_cast<unsigned char>(pair[1]);
  }

  std::array<Entry, 1 << 15> entries_{};
};

}  // namespace millrace

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/charset/encoding.h"

struct UConverter;

namespace millrace {

/// Converts text incrementally between UTF-8 and another encoding. A chunk may end inside a
/// character.
class Transcoder {
 public:
  /// With `replace`, bytes that do not decode become U+FFFD.
  static Transcoder decoder(const Encoding& from, bool replace);

  /// Writes no byte order mark: start the output with `to.bom()` to keep one.
  static Transcoder encoder(const Encoding& to);

  struct Result {
    void add(const Result& next) {
      *this = {replaced + next.replaced, next.bad_bytes, consumed_size + next.consumed_size,
               next.ok};
    }

    std::uint64_t replaced = 0;
    std::string bad_bytes;          ///< The invalid sequence that stopped the conversion, if any.
    std::size_t consumed_size = 0;  ///< Input bytes consumed, including `bad_bytes`.
    bool ok = true;
  };

  /// Appends to `out`. After a `last` chunk the transcoder is reset for another text.
  Result append(std::string_view chunk, bool last, std::string& out);

  /// Decodes a whole text as `append` does, using `table` for the characters that it covers.
  Result append_with_table(const DoubleByteTable& table, std::string_view text, std::string& out);

 private:
  struct ConverterDeleter {
    void operator()(UConverter* converter) const;
  };

  /// ICU keeps pointers into this, so it must not move.
  struct State {
    std::unique_ptr<UConverter, ConverterDeleter> from;
    std::unique_ptr<UConverter, ConverterDeleter> to;
    std::array<char16_t, 4096> pivot;
    char16_t* pivot_start = pivot.data();
    char16_t* pivot_end = pivot.data();
    std::uint64_t replaced = 0;
    PrivateUseMap target_private_use;
  };

  Transcoder(const Encoding& from, const Encoding& to);
  Result append_with_icu(std::string_view chunk, bool last, std::string& out);
  bool convert(std::string_view& chunk, bool last, std::string& out);

  std::unique_ptr<State> state_;
  PrivateUseMap source_private_use_;
  std::string_view control_cycle_;  ///< Each output byte in here is replaced with its successor.
  bool decodes_invalid_lead_byte_;
  bool replaces_bad_bytes_ = false;
};

}  // namespace millrace

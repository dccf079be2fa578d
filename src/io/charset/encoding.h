#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/charset/private_use.h"

namespace millrace {

class DoubleByteTable;

/// A character encoding that ICU supports, and the byte order mark that selected it, if any.
class Encoding {
 public:
  static constexpr std::size_t max_bom_size = 4;

  /// Bytes that never occur inside a multibyte character of GBK, GB18030, Big5, Shift JIS or EUC.
  static constexpr std::string_view sync_bytes = "\n ";

  /// This byte is invalid in GBK and Big5, but ICU follows Windows in mapping it to a private-use
  /// character.
  static constexpr char invalid_lead_byte = '\xFF';

  /// UTF-8.
  Encoding() = default;

  /// Errors name `option`, such as "`encoding`". An empty name means UTF-8.
  static Encoding from_name(std::string_view name, std::string_view option);

  /// The encoding of the byte order mark that `bytes` start with.
  static std::optional<Encoding> from_bom(std::string_view bytes);

  const std::string& name() const { return name_; }
  std::string_view bom() const { return bom_; }
  bool is_utf8() const { return family_ == Family::utf8; }
  bool is_utf16() const { return family_ == Family::utf16le || family_ == Family::utf16be; }

  /// True for plain "UTF-16" and "UTF-32", which do not specify the byte order.
  bool requires_bom() const { return family_ == Family::requires_bom; }

  /// Returns an offset near the end of `bytes` at which a new decoder can start, or 0 if none is
  /// known. `bytes` must start at a code unit boundary.
  std::size_t find_last_restart(std::string_view bytes) const;

  /// Built on the first call, which takes a few milliseconds. May be null. Thread-safe.
  const DoubleByteTable* double_byte_table() const;

 private:
  friend class Transcoder;
  struct LazyTable;
  enum class Family { utf8, utf16le, utf16be, single_byte, multibyte, requires_bom, other };

  std::string name_ = "UTF-8";
  std::string converter_ = "UTF-8";
  std::string_view bom_;
  Family family_ = Family::utf8;
  bool decodes_invalid_lead_byte_ = false;
  bool rotates_controls_ = false;  ///< IBM's PC tables permute the bytes 0x1A, 0x1C and 0x7F.
  PrivateUseMap private_use_;
  std::shared_ptr<LazyTable> table_;  ///< For a multibyte encoding. Copies share it.
};

}  // namespace millrace

// The wire format between this library and the adapter's JVM:
//
//     frame  u32 count | that many fields
//     field  u32 size  | bytes
//
// Sizes are big-endian, and numbers within fields are decimal. A request starts with its verb. The
// reply starts with "ok", or is "error" and a message. adapter/README.md lists the verbs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::hadoop {

inline constexpr std::size_t size_bytes = 4;

void append_size(std::string& out, std::size_t size);
std::size_t load_size(const char* bytes);

/// A list of byte strings, written by appending and read from the front.
class Frame {
 public:
  Frame() { append_size(encoded_, 0); }

  /// Throws unless `encoded` is exactly one frame.
  static Frame decode(std::string encoded);

  template <class... Fields>
  static Frame of(const Fields&... fields) {
    Frame frame;
    (frame.add(fields), ...);
    return frame;
  }

  void add(std::string_view field);
  void add(std::integral auto number) { add(std::to_string(number)); }

  /// Adds their count, then each.
  void add(const std::vector<std::string>& fields);

  std::string_view encoded() const { return encoded_; }

  /// Reading past the end, or an invalid number, throws. Views are valid for the frame's lifetime.
  bool has_more() const { return next_ != encoded_.size(); }
  std::string_view read_string();
  std::uint64_t read_number();
  std::vector<std::string> read_strings();

 private:
  std::string encoded_;
  std::size_t next_ = size_bytes;
};

}  // namespace millrace::hadoop

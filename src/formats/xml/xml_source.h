#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "formats/input_format.h"
#include "formats/xml/xml_parser.h"

namespace millrace {

/// The decoded text of an XML file, in chunks that are valid UTF-8. It repairs two faults that are
/// common in exports, without changing offsets: white space before the XML declaration, and control
/// characters that XML forbids.
class XmlSource {
 public:
  explicit XmlSource(const OpenRequest& request);

  /// Returns the options for a parser of the chunks.
  const XmlOptions& get_options() const { return options_; }

  /// Returns the chunk that `feed` parses next.
  std::string_view peek_chunk() const { return chunk_; }

  /// Parses one chunk. Returns false if it was the last.
  bool feed(XmlParser& parser);

  /// Returns the number of invalid sequences replaced since the last call.
  std::uint64_t take_replacement_count() { return std::exchange(replacement_count_, 0); }

 private:
  void read_chunk();
  void repair_invalid_utf8(std::size_t offset);

  InputSource source_;
  std::stop_token stop_;
  std::unique_ptr<ByteStream> stream_;
  XmlOptions options_;

  std::string chunk_;
  std::string remainder_;  ///< The last character that was read, which may be incomplete.
  std::uint64_t chunk_offset_ = 0;
  bool is_last_chunk_ = false;
  std::uint64_t replacement_count_ = 0;
};

/// Implements `InputFormat::find_declared_encoding`.
std::string find_xml_encoding(std::string_view prefix);

}  // namespace millrace

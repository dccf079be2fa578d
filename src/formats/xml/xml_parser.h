#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "formats/xml/mapped_string.h"
#include "io/byte_stream.h"

struct XML_ParserStruct;

namespace millrace {

inline constexpr std::string_view xml_white_space = " \t\r\n";

/// Returns `name` without its namespace prefix.
inline std::string_view get_local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

/// The attributes of a start tag, in source order.
class XmlAttributes {
 public:
  explicit XmlAttributes(const char** strings) : strings_(strings) {}

  bool has_index(std::size_t index) const { return strings_[2 * index] != nullptr; }
  std::string_view get_name(std::size_t index) const { return strings_[2 * index]; }
  std::string_view get_value(std::size_t index) const { return strings_[2 * index + 1]; }

  bool is_namespace_declaration(std::size_t index) const {
    return get_name(index) == "xmlns" || get_name(index).starts_with("xmlns:");
  }

  /// Returns the value of the first attribute named `local_name`, with any prefix.
  std::optional<std::string_view> find(std::string_view local_name) const;

 private:
  const char** strings_;
};

struct XmlOptions {
  std::string location;  ///< Starts every error message.
  std::size_t max_record_size = 0;
  bool allows_doctype = false;
  bool is_exhaustive = false;  ///< An entity whose text is not available is an error.
  bool is_edited = false;      ///< So is one that cannot be replaced by its edited text.
  bool maps_source = false;    ///< Whether `append_text` and `append_attribute` add segments.
  bool maps_positions = false;
  std::uint64_t start_offset = 0;  ///< The source offset of the first byte that is parsed.
  SourcePosition start_position = {};
};

/// A streaming parser of UTF-8 XML, over Expat. It never opens an external entity, and does not
/// resolve namespaces. Malformed input and exceeded limits throw, as may the handlers.
class XmlParser {
 public:
  static constexpr std::size_t chunk_size = std::size_t{32} << 10;
  static constexpr std::size_t max_depth = 1024;
  static constexpr std::size_t max_entity_count = 4096;

  explicit XmlParser(XmlOptions options);
  virtual ~XmlParser();

  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;

  void parse(std::string_view chunk, bool is_last);

  /// Parses the next chunk of `stream`. Returns false if it was the last.
  bool parse_chunk(ByteStream& stream);

  void parse_all(ByteStream& stream) {
    while (parse_chunk(stream)) continue;
  }

 protected:
  /// `get_depth` includes the element in both calls.
  virtual void start_element(std::string_view name, const XmlAttributes& attributes) = 0;
  virtual void end_element(std::string_view /*name*/) {}

  /// Receives character data in parts of any size.
  virtual void add_text(std::string_view /*text*/) {}

  const XmlOptions& get_options() const { return options_; }
  std::size_t get_depth() const { return depth_; }

  /// The start and the end of the current event's source.
  std::uint64_t get_event_begin() const;
  std::uint64_t get_event_end() const;
  SourcePosition get_event_position() const;

  /// Appends the argument of `add_text`, or a replacement for it, with its source.
  void append_text(std::string_view text, MappedString& out) const;

  /// Appends an attribute's value with its source. Within a tag, `index` must ascend.
  void append_attribute(const XmlAttributes& attributes, std::size_t index, MappedString& out);

  /// Throws Error(limit) if `size`, the memory held for `subject`, exceeds `max_size`.
  void check_size(std::size_t size, std::size_t max_size, std::string_view subject) const {
    if (size > max_size) [[unlikely]] {
      fail_as_too_large(subject);
    }
  }

  [[noreturn]] void fail_as_too_large(std::string_view subject) const;

 private:
  struct Callbacks;

  /// The start tag has been scanned up to `offset`, which follows `index` values.
  struct AttributeCursor {
    std::size_t index = 0;
    std::size_t offset = 0;
    std::optional<SourcePosition> position = {};
  };

  std::string_view get_event_source() const;
  std::string describe_location() const;
  void check_status(bool is_ok);

  XmlOptions options_;
  std::size_t allocated_size_ = 0;
  XML_ParserStruct* parser_ = nullptr;
  std::exception_ptr handler_error_;
  std::size_t depth_ = 0;
  std::size_t entity_count_ = 0;
  bool is_in_cdata_ = false;
  AttributeCursor attribute_cursor_;
};

}  // namespace millrace

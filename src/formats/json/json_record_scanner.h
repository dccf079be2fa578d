#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <millrace/document.h>

#include "formats/record_layout.h"

namespace millrace {

/// The source text of one JSON record.
struct JsonRecord {
  enum class Kind : std::uint8_t {
    value,            ///< A top-level value.
    element,          ///< An element of a top-level array.
    element_on_path,  ///< An element of the array that the fields name, as `posts.*.text` does.
  };

  PaddedView json;
  RecordRange range;  ///< In the scanned text.
  std::uint64_t line = 0;
  std::uint64_t number = 0;  ///< `line`, or more if earlier records have taken that number.
  Kind kind = Kind::value;
};

/// Divides JSON that is not JSON Lines into records, without parsing them. It is a small value, so
/// a copy can scan a block again on another thread.
class JsonRecordScanner {
 public:
  /// What follows a text.
  enum class End : std::uint8_t {
    unknown,  ///< It may end anywhere.
    block,    ///< It ends where an earlier scan stopped.
    file,
  };

  struct Callbacks {
    std::function<void(const JsonRecord&)> on_record = {};

    /// Receives a value that encloses the array at `array_path`, without that array's elements.
    std::function<void(std::string_view json, std::uint64_t line)> on_envelope = {};
  };

  /// The elements at `array_path` are records too. It is empty or ends with a dot.
  JsonRecordScanner(std::string_view file_path, std::optional<std::string_view> array_path)
      : file_path_(file_path), array_path_(array_path) {}

  /// Returns the size of the complete records at the start of `text`. The next call's text must
  /// start there. Throws if an array is not closed properly.
  std::size_t scan(PaddedView text, End end, const Callbacks& callbacks);

 private:
  struct OpenArray {
    JsonRecord::Kind element_kind;
    std::uint64_t line;
    std::size_t envelope_depth = 0;
    std::shared_ptr<const std::string> envelope_head = {};  ///< Up to the opening bracket.
  };

  // These return false if they need more text.
  bool scan_top_level(PaddedView text, End end, const Callbacks& callbacks);
  bool scan_array(PaddedView text, End end, const Callbacks& callbacks);
  bool close_array(PaddedView text, std::size_t bracket, const Callbacks& callbacks);

  bool open_array(PaddedView text, std::size_t begin);
  void emit(PaddedView text, std::size_t begin, std::size_t end, RecordRange range,
            JsonRecord::Kind kind, const Callbacks& callbacks);
  void advance_to(PaddedView text, std::size_t offset);

  std::string_view file_path_;
  std::optional<std::string_view> array_path_;
  std::optional<OpenArray> array_;
  std::size_t offset_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t record_number_ = 0;
};

}  // namespace millrace

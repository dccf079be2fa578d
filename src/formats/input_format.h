// The interface of every input format. To add a format, define its InputFormat in a new directory,
// declare it below, and add it to the table in input_format.cpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include <millrace/input_options.h>

#include "formats/block.h"
#include "io/byte_stream.h"

namespace millrace {

struct InputFormat;

inline constexpr std::uint64_t end_of_file = UINT64_MAX;

/// A file's decompressed and decoded text, which is UTF-8 but has not been validated.
struct DecodedText {
  std::unique_ptr<ByteStream> stream;   ///< Null if an earlier range reads the whole file.
  std::uint64_t offset = 0;             ///< Where `stream` starts, counting `bom_size`.
  std::size_t bom_size = 0;             ///< Of a UTF-8 byte order mark, which `stream` omits.
  bool is_splittable = true;            ///< If false, the first range must read the whole file.
  const InputFormat* format = nullptr;  ///< If set, what the content and the name select together.
};

struct OpenRequest {
  InputSource source;
  BlockLimits limits;
  std::stop_token stop;

  /// The range of the file; see FileRange. Only a splittable format gets less than all of it.
  std::uint64_t begin = 0;
  std::uint64_t end = end_of_file;

  /// Opens the file's text, at or after `offset`. Call it at most once.
  std::function<DecodedText(std::uint64_t offset)> open_text;

  /// Opens the file for random access, as an alternative to `open_text` for a binary format. Empty
  /// unless the input is an uncompressed regular file, whose size is `file_size`.
  std::function<std::unique_ptr<File>()> open_file = {};
  std::uint64_t file_size = 0;

  const Input::Query* query = nullptr;  ///< Set instead of `open_text` for a database.
};

struct InputFormat {
  /// Whether `InputOptions::field` applies. A format without fields is one document per file.
  enum class Fields { none, optional, required };

  /// How a copy with Edits is written.
  enum class Editing {
    stream,     ///< They apply to the decoded text of the file.
    container,  ///< By `write_edited_copy`.
    unsupported,
  };

  std::string_view name;
  std::optional<InputOptions::Format> option_value;  ///< The `input_format` that selects it.
  std::array<std::string_view, 8> suffixes = {};
  Fields fields = Fields::none;
  bool is_splittable = false;
  bool is_binary = false;  ///< Whether `open_text` yields the bytes without decoding them.
  Editing editing = Editing::stream;

  /// Returns the name of the encoding that the start of a file declares, or an empty string. Only a
  /// byte order mark takes precedence over it. Null if the format has no such declaration.
  std::string (*find_declared_encoding)(std::string_view prefix) = nullptr;

  /// Returns the memory that one open reader needs beyond its worker's share. Null if none.
  std::size_t (*get_reader_memory)(std::size_t max_record_size) = nullptr;

  /// Returns null if the range has nothing to read.
  std::unique_ptr<BlockReader> (*open)(const OpenRequest& request) = nullptr;

  /// Writes the file of `request` to `copy`, with the edits that its reader translated, in order.
  void (*write_edited_copy)(const OpenRequest& request, std::span<const Edit> edits,
                            File& copy) = nullptr;
};

extern const InputFormat plain_text_format;
extern const InputFormat database_format;
extern const InputFormat json_format;
extern const InputFormat csv_format;
extern const InputFormat tsv_format;
extern const InputFormat html_format;
extern const InputFormat markdown_format;
extern const InputFormat xml_format;
extern const InputFormat docx_format;
extern const InputFormat xlsx_format;
extern const InputFormat archive_format;

/// Indexes in the table of all formats.
inline constexpr std::uint8_t plain_text_format_index = 0;
inline constexpr std::uint8_t database_format_index = 1;

/// Returns that table.
std::span<const InputFormat* const> get_input_formats();

/// Returns the format that a file's name selects when `InputOptions::input_format` is not set.
const InputFormat& find_format_by_suffix(const InputSource& source);

/// Whether names and contents select the formats of documents, rather than `input_format`.
bool is_format_implicit(const InputOptions& options);

/// Where the bytes of an input come from.
enum class Origin { file, member, preprocessor };

/// Returns the index of a file's format, as its name and the options select it. Throws if the
/// options need a kind of file that it is not.
std::uint8_t choose_input_format(const InputSource& source, Origin origin = Origin::file);

/// Whether that format is `archive_format`. It does not throw.
bool is_read_as_archive(const InputSource& source, Origin origin);

}  // namespace millrace

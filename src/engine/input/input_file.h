#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <millrace/input_options.h>

#include "formats/input_format.h"
#include "io/compression/compression.h"
#include "io/file_system.h"

namespace millrace {

/// An archive takes this many file indexes, which it assigns to its members in order.
inline constexpr std::uint64_t archive_index_count = std::uint64_t{1} << 32;

/// One file, stream or query to read. A job may have millions, so keep it small.
struct InputFile {
  enum class Kind : std::uint8_t {
    regular,
    pipe,
    standard_input,
    memory,
    query,
    preprocessed,  ///< A regular file that is read through `InputOptions::pre`.
    member,        ///< Of an archive. These are never listed.
  };

  bool has_size() const { return kind == Kind::regular || kind == Kind::memory; }
  std::string_view get_memory() const { return *input->text; }
  const InputFormat& get_format() const { return *get_input_formats()[format_index]; }

  bool is_archive() const { return &get_format() == &archive_format; }

  /// Returns null if the file is not compressed.
  const Compression* get_compression() const {
    return kind == Kind::query || kind == Kind::preprocessed ? nullptr
                                                             : Compression::from_path(path);
  }

  InputSource to_source(const InputOptions& options, TextMode mode = TextMode::validated) const {
    return {path, &options, index, is_discovered, mode};
  }

  std::string path;
  std::uint64_t size = 0;
  FileVersion version = {};      ///< Of a regular file, when it was listed.
  const Input* input = nullptr;  ///< Set for text in memory and for a query.
  Kind kind = Kind::regular;
  std::uint8_t format_index = plain_text_format_index;
  bool is_discovered = false;       ///< Found in a directory or by a glob.
  bool is_included = false;         ///< An archive that `include` selects with all its members.
  std::uint32_t operand_index = 0;  ///< The element of `InputOptions::inputs` that led to it.
  std::uint64_t index = 0;          ///< Among the job's files.
};

/// As in Hadoop, a range owns the lines that start after `begin` and no later than `end`, and the
/// file's first line if `begin` is 0. Its reader continues past `end` to finish the last line.
struct FileRange {
  bool is_whole_file() const { return begin == 0 && end == end_of_file; }

  const InputFile* file = nullptr;
  std::uint64_t begin = 0;
  std::uint64_t end = end_of_file;
};

}  // namespace millrace

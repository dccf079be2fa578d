#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <millrace/input_options.h>

namespace millrace {

/// How a reader treats input that is not UTF-8 text.
enum class TextMode : std::uint8_t {
  validated,  ///< As `InputOptions::bad_bytes` says.
  aligned,    ///< The same, but each invalid byte is replaced by one byte, which preserves offsets.
  raw,        ///< Nothing is checked. Only plain text supports this mode.
};

/// The file or query that a reader works on. The referenced objects outlive the reader's blocks.
struct InputSource {
  bool replaces_bad_bytes() const { return options->bad_bytes == InputOptions::BadBytes::replace; }

  /// Whether no text may be left unread, because the absence of a hit is itself a result.
  bool is_exhaustive() const { return options->listing == InputOptions::Listing::exhaustive; }

  /// Whether text that is extracted from markup must be traceable to its source.
  bool needs_source_map() const { return is_exhaustive() || mode == TextMode::aligned; }

  /// Returns `path` without the suffix of its compression format, if any.
  std::string_view get_uncompressed_path() const;

  /// Whether the file is named as CSV or TSV.
  bool has_table_suffix() const;

  /// Returns the end of an error message that suggests an `exclude` pattern. It is empty unless
  /// `is_discovered`.
  std::string get_exclusion_hint() const;

  /// Returns the end of an error message about bytes that do not decode.
  std::string get_decoding_hint() const;

  std::string_view path;
  const InputOptions* options = nullptr;
  std::uint64_t file_index = 0;
  bool is_discovered = false;  ///< Found in a directory or by a glob, so that `exclude` applies.
  TextMode mode = TextMode::validated;
};

}  // namespace millrace

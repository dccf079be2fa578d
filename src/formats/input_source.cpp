#include "formats/input_source.h"

#include <algorithm>
#include <array>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "io/compression/compression.h"

namespace millrace {

std::string_view InputSource::get_uncompressed_path() const {
  const Compression* const compression = Compression::find_by_path(path);
  const bool has_suffix =
      compression != nullptr && ends_with_ignoring_case(path, compression->suffix);
  return path.substr(0, path.size() - (has_suffix ? compression->suffix.size() : 0));
}

bool InputSource::has_table_suffix() const {
  const std::string_view name = get_uncompressed_path();
  return ends_with_ignoring_case(name, ".csv") || ends_with_ignoring_case(name, ".tsv") ||
         ends_with_ignoring_case(name, ".tab");
}

std::string InputSource::get_exclusion_hint() const {
  if (!is_discovered) return "";
  // Any other suffix may be shared with articles, so the pattern then matches only this file.
  static constexpr auto binary_suffixes = std::to_array<std::string_view>(
      {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".bmp", ".tif", ".tiff", ".mp3",
       ".mp4", ".webm", ".woff", ".woff2", ".ttf", ".otf", ".pdf"});
  const std::string_view name = get_uncompressed_path();
  const bool is_binary = std::ranges::any_of(binary_suffixes, [&](std::string_view suffix) {
    return ends_with_ignoring_case(name, suffix);
  });
  std::string pattern = is_binary ? "*" : "";
  // Characters that a shell or a glob would interpret become wildcards.
  for (const char byte : path.substr(is_binary ? name.rfind('.') : 0)) {
    pattern += std::string_view("'\\[{*").contains(byte) ? '?' : byte;
  }
  return str_format("; if such files are not meant to be read, set `exclude` '{}'", pattern);
}

std::string InputSource::get_decoding_hint() const {
  // Replacing the bytes of a file in another encoding would hide every hit in it.
  return str_format("{}name the file's encoding with `encoding`{}{}",
                    get_uncompressed_path() != path ? "unless the file is corrupt, " : "",
                    is_exhaustive() ? "" : ", or if that is correct, set `bad_bytes` replace",
                    get_exclusion_hint());
}

}  // namespace millrace

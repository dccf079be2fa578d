#include "formats/archive/archive_detection.h"

#include <array>
#include <utility>

#include "formats/archive/libarchive.h"

namespace millrace {

std::string_view detect_archive(std::string_view prefix) {
  // Text must not load libarchive. Only the header of ar has no NUL, and libarchive would take
  // leading NULs for an empty tar.
  constexpr std::size_t tar_header_size = 512;
  const std::size_t nul_offset = prefix.substr(0, tar_header_size).find('\0');
  if (nul_offset == 0 || (nul_offset == prefix.npos && !prefix.starts_with("!<"))) return "";

  const Libarchive& api = Libarchive::get();
  const auto formats = std::to_array<std::pair<int (*)(archive*), std::string_view>>({
      {api.archive_read_support_format_tar, "tar"},
      {api.archive_read_support_format_zip_streamable, "zip"},
      {api.archive_read_support_format_7zip, "7z"},
      {api.archive_read_support_format_rar, "RAR"},
      {api.archive_read_support_format_rar5, "RAR"},
      {api.archive_read_support_format_cpio, "cpio"},
      {api.archive_read_support_format_ar, "ar"},
      {api.archive_read_support_format_cab, "cabinet"},
  });
  for (const auto& [enable_format, name] : formats) {
    const Libarchive::Handle reader = api.make_reader();
    enable_format(reader.get());
    // Opening only tests the signature. It does not parse the truncated header.
    if (api.archive_read_open_memory(reader.get(), prefix.data(), prefix.size()) == ARCHIVE_OK) {
      return name;
    }
  }
  return "";
}

}  // namespace millrace

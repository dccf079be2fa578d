#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <new>

#include "base/shared_library.h"

namespace millrace {

struct Libarchive {
  using Handle = std::unique_ptr<archive, decltype(&::archive_read_free)>;

  /// Loads the library on the first call.
  static const Libarchive& get() {
    static const Libarchive functions;
    return functions;
  }

  /// The reader has no format enabled, and no decompression filter.
  Handle make_reader() const {
    Handle handle(archive_read_new(), archive_read_free);
    if (!handle) throw std::bad_alloc();
    return handle;
  }

  SharedLibrary library{"libarchive.so.13", "libarchive13"};
  MILLRACE_IMPORT_FUNCTION(archive_entry_filetype);
  MILLRACE_IMPORT_FUNCTION(archive_entry_hardlink);
  MILLRACE_IMPORT_FUNCTION(archive_entry_is_encrypted);
  MILLRACE_IMPORT_FUNCTION(archive_entry_pathname);
  MILLRACE_IMPORT_FUNCTION(archive_entry_size);
  MILLRACE_IMPORT_FUNCTION(archive_entry_symlink);
  MILLRACE_IMPORT_FUNCTION(archive_error_string);
  MILLRACE_IMPORT_FUNCTION(archive_format_name);
  MILLRACE_IMPORT_FUNCTION(archive_read_data);
  MILLRACE_IMPORT_FUNCTION(archive_read_data_skip);
  MILLRACE_IMPORT_FUNCTION(archive_read_free);
  MILLRACE_IMPORT_FUNCTION(archive_read_header_position);
  MILLRACE_IMPORT_FUNCTION(archive_read_new);
  MILLRACE_IMPORT_FUNCTION(archive_read_next_header);
  MILLRACE_IMPORT_FUNCTION(archive_read_open);
  MILLRACE_IMPORT_FUNCTION(archive_read_open_memory);
  MILLRACE_IMPORT_FUNCTION(archive_read_set_format_option);
  MILLRACE_IMPORT_FUNCTION(archive_read_set_seek_callback);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_7zip);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_ar);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_cab);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_cpio);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_rar);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_rar5);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_tar);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_zip_seekable);
  MILLRACE_IMPORT_FUNCTION(archive_read_support_format_zip_streamable);
};

}  // namespace millrace

// libzip, and the base class of the data sources that it calls back.
#pragma once

#include <zip.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <new>

#include "base/shared_library.h"

namespace millrace {

struct ZipLibrary {
  SharedLibrary library{"libzip.so.4", "libzip4"};
  MILLRACE_IMPORT_FUNCTION(zip_close);
  MILLRACE_IMPORT_FUNCTION(zip_discard);
  MILLRACE_IMPORT_FUNCTION(zip_error_fini);
  MILLRACE_IMPORT_FUNCTION(zip_error_init);
  MILLRACE_IMPORT_FUNCTION(zip_error_strerror);
  MILLRACE_IMPORT_FUNCTION(zip_fclose);
  MILLRACE_IMPORT_FUNCTION(zip_file_replace);
  MILLRACE_IMPORT_FUNCTION(zip_file_set_mtime);
  MILLRACE_IMPORT_FUNCTION(zip_file_strerror);
  MILLRACE_IMPORT_FUNCTION(zip_fopen_index);
  MILLRACE_IMPORT_FUNCTION(zip_fread);
  MILLRACE_IMPORT_FUNCTION(zip_get_name);
  MILLRACE_IMPORT_FUNCTION(zip_get_num_entries);
  MILLRACE_IMPORT_FUNCTION(zip_open_from_source);
  MILLRACE_IMPORT_FUNCTION(zip_set_file_compression);
  MILLRACE_IMPORT_FUNCTION(zip_source_free);
  MILLRACE_IMPORT_FUNCTION(zip_source_function_create);
  MILLRACE_IMPORT_FUNCTION(zip_source_seek_compute_offset);
  MILLRACE_IMPORT_FUNCTION(zip_stat_index);
  MILLRACE_IMPORT_FUNCTION(zip_strerror);
};

inline const ZipLibrary& get_libzip() {
  static const ZipLibrary libzip;
  return libzip;
}

/// A source of data for libzip. It keeps an exception, which must not unwind libzip's frames.
class ZipSource {
 public:
  virtual ~ZipSource() = default;

  /// The caller owns the result, which must not outlive this object.
  zip_source_t* create_handle() {
    zip_source_t* const handle = get_libzip().zip_source_function_create(dispatch, this, nullptr);
    if (handle == nullptr) throw std::bad_alloc();
    return handle;
  }

  void rethrow_error() const {
    if (error_) std::rethrow_exception(error_);
  }

  std::uint64_t size = 0;

 protected:
  virtual zip_int64_t run_command(zip_source_cmd_t command, char* data, zip_uint64_t length) = 0;

 private:
  static zip_int64_t dispatch(void* user_data, void* data, zip_uint64_t length,
                              zip_source_cmd_t command) {
    ZipSource& source = *static_cast<ZipSource*>(user_data);
    if (command == ZIP_SOURCE_ERROR) {
      const std::array<int, 2> codes{ZIP_ER_INCONS, 0};
      std::memcpy(data, codes.data(), sizeof codes);
      return sizeof codes;
    }
    if (command == ZIP_SOURCE_STAT) {
      auto& status = *static_cast<zip_stat_t*>(data);
      status.size = source.size;
      status.valid |= ZIP_STAT_SIZE;
      return sizeof status;
    }
    try {
      return source.run_command(command, static_cast<char*>(data), length);
    } catch (...) {
      source.error_ = std::current_exception();
      return -1;
    }
  }

  std::exception_ptr error_;
};

}  // namespace millrace

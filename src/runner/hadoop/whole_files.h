// Reading and writing of whole small files.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "io/file_system.h"

namespace millrace::hadoop {

/// Calls `on_chunk` with each chunk of `file`, which may be a pipe.
template <class Callback>
void read_chunks(File& file, const std::stop_token& stop, const Callback& on_chunk) {
  std::string chunk(256 * kib, '\0');
  while (const std::size_t size = file.read(chunk.data(), chunk.size(), stop)) {
    on_chunk(std::string_view(chunk.data(), size));
  }
}

inline std::string read_file(const std::string& path) {
  std::string bytes;
  if (const auto status = local_file_system().get_status(path)) bytes.reserve(status->size);
  read_chunks(*local_file_system().open(path), {}, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

inline void write_file(const std::string& path, std::string_view bytes) {
  const auto file = local_file_system().create(path);
  file->write(bytes);
  file->close();
}

}  // namespace millrace::hadoop

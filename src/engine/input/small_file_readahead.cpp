#include "engine/input/small_file_readahead.h"

#include "base/numbers.h"

namespace millrace {
namespace {

constexpr std::size_t max_small_file_size = 16 * kib;
constexpr std::size_t readahead_buffer_size = 120 * kib;

bool is_small_file(const FileRange& range) {
  const InputFile& file = *range.file;
  return file.kind == InputFile::Kind::regular && file.size > 0 &&
         file.size <= max_small_file_size && range.is_whole_file() && !file.is_archive();
}

}  // namespace

std::optional<std::string_view> SmallFileReadahead::pop_file(std::span<const FileRange> ranges) {
  if (pending_files_.empty() && ranges.size() > 1) read_ahead(ranges);
  if (pending_files_.empty()) return std::nullopt;
  const std::string_view bytes = pending_files_.front();
  pending_files_.pop_front();
  return bytes;
}

void SmallFileReadahead::read_ahead(std::span<const FileRange> ranges) {
  std::size_t buffered_size = 0;
  for (const FileRange& range : ranges) {
    const InputFile& file = *range.file;
    if (!is_small_file(range) || buffered_size + file.size >= readahead_buffer_size) return;
    buffer_.resize(readahead_buffer_size);
    char* const start = buffer_.data() + buffered_size;
    // A file whose size has changed since the listing is left to the ordinary read path.
    if (files_.open(file.path)->read_listed_at(0, start, file.size + 1, file.size) != file.size)
      return;
    pending_files_.emplace_back(start, file.size);
    buffered_size += file.size;
  }
}

}  // namespace millrace

#include "engine/shuffle/run_store.h"

#include <utility>

#include <xxhash.h>

#include "base/messages.h"

namespace millrace {
namespace {

/// The seed covers the header and `file_offset`, which detects an intact block at the wrong offset.
std::uint64_t compute_checksum(const char* block, std::uint64_t file_offset) {
  const auto header = load<BlockHeader>(block);
  return XXH3_64bits_withSeed(block + sizeof header, header.size,
                              file_offset ^ std::uint64_t{header.restart_prefix_size} << 32);
}

}  // namespace

RunStore::RunStore(FileSystem& files, std::string directory, const MemoryBudget& budget)
    : files_(files), directory_(std::move(directory)), budget_(budget) {}

char* RunStore::try_allocate(std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (memory_.data() == nullptr) memory_ = AnonymousMapping(budget_.in_memory_run_bytes());
  if (in_memory_bytes_ + size + PaddedView::padding > budget_.in_memory_run_bytes()) return nullptr;
  return memory_.data() +
         std::exchange(in_memory_bytes_, in_memory_bytes_ + size + PaddedView::padding);
}

File& RunStore::get_spill_file() {
  const std::lock_guard lock(mutex_);
  if (!file_) file_ = files_.create_temporary(directory_);
  return *file_;
}

Segment RunStore::add_segment(char* blocks, std::size_t size) {
  if (char* const copy = try_allocate(size)) {
    std::memcpy(copy, blocks, size);
    return {.memory = copy, .size = size};
  }
  const std::uint64_t file_offset = spilled_bytes_.fetch_add(size);
  for (std::size_t offset = 0; offset < size;) {
    auto header = load<BlockHeader>(blocks + offset);
    header.checksum = compute_checksum(blocks + offset, file_offset + offset);
    store(blocks + offset, header);
    offset += sizeof header + header.size;
  }
  get_spill_file().write_at(file_offset, {blocks, size});
  return {.file_offset = file_offset, .size = size};
}

const char* RunStore::read_block(const Segment& segment, std::size_t offset, char* buffer,
                                 std::size_t buffer_size) {
  const std::uint64_t file_offset = segment.file_offset + offset;
  File& file = get_spill_file();
  // Reads of many runs interleave on one file, which defeats kernel readahead.
  if (offset == 0) file.prefetch_at(file_offset, segment.size);
  std::size_t bytes_read = 0;
  const auto read_until = [&](std::size_t required_size) {
    if (bytes_read < required_size)
      bytes_read +=
          file.read_at(file_offset + bytes_read, buffer + bytes_read, required_size - bytes_read);
    return bytes_read >= required_size;
  };
  const std::size_t max_size = std::min(buffer_size, segment.size - offset);
  if (read_until(std::min(max_size, default_block_size + kib))) {
    const auto header = load<BlockHeader>(buffer);
    const std::size_t size = sizeof header + header.size;
    if (size <= max_size && read_until(size) &&
        header.checksum == compute_checksum(buffer, file_offset))
      return buffer;
  }
  fail(Error::Kind::output,
       "a spill file in {} did not read back as it was written, at byte {}; check that disk or "
       "choose another `temp_dir`",
       directory_, file_offset);
}

void RunStore::discard(const Run& run) {
  for (const Segment& segment : run.segments) {
    if (segment.memory == nullptr) get_spill_file().discard_at(segment.file_offset, segment.size);
  }
}

}  // namespace millrace

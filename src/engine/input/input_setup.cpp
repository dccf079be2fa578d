#include "engine/input/input_setup.h"

#include <malloc.h>

#include <algorithm>
#include <array>

#include "base/messages.h"
#include "formats/database/database_url.h"
#include "io/charset/decoding_stream.h"

namespace millrace {
namespace {

/// Enough for every compression level of zstd and xz.
constexpr std::size_t max_standard_window_size = 130 * mib;

/// Enough for a member in any compression format at its default level.
constexpr std::size_t min_member_memory = 10 * mib;

/// Headers may take up to half as much memory as the members.
constexpr std::size_t get_archive_memory(std::size_t member_memory) {
  return member_memory + member_memory / 2;
}

constexpr std::size_t allocator_overhead = 16;

/// Part of what the process may use beyond its budget.
constexpr std::size_t unreserved_list_bytes = 8 * mib;

void reserve_split_list(std::span<const Split> splits, MemoryBudget& budget) {
  std::size_t file_count = 0;
  std::size_t bytes = 0;
  for (const Split& split : splits) {
    bytes += split_overhead_bytes + split.size() * sizeof(FileRange);
    for (const FileRange& range : split) {
      if (range.begin != 0) continue;
      ++file_count;
      bytes += sizeof(InputFile) + range.file->path.capacity() + allocator_overhead;
    }
  }
  if (bytes > unreserved_list_bytes) {
    ::malloc_trim(0);  // The listing has freed about as much.
    budget.reserve(bytes - unreserved_list_bytes,
                   splits.size() > file_count ? str_format("the list of {} splits", splits.size())
                                              : str_format("the list of {} files", file_count));
  }
}

bool has_archive(std::span<const Split> splits) {
  return std::ranges::any_of(splits, [](const Split& split) {
    return std::ranges::any_of(split,
                               [](const FileRange& range) { return range.file->is_archive(); });
  });
}

void reserve_format_readers(std::span<const Split> splits, MemoryBudget& budget) {
  if (has_archive(splits)) {
    // Each worker reads one member at a time, which may be in any format.
    std::size_t bytes = 0;
    for (const InputFormat* format : get_input_formats()) {
      if (format->get_reader_memory == nullptr) continue;
      bytes = std::max(bytes, format->get_reader_memory(budget.record_limit()));
    }
    return budget.reserve(budget.threads() * bytes, "the readers of archive members");
  }
  for (const InputFormat* format : get_input_formats()) {
    if (format->get_reader_memory == nullptr) continue;
    const std::size_t split_count = std::ranges::count_if(splits, [&](const Split& split) {
      return std::ranges::any_of(
          split, [&](const FileRange& range) { return &range.file->get_format() == format; });
    });
    const std::size_t reader_count = std::min<std::size_t>(split_count, budget.threads());
    budget.reserve(reader_count * format->get_reader_memory(budget.record_limit()),
                   str_format("the {} reader", format->name));
  }
}

}  // namespace

void check_input_options(const InputOptions& options) {
  Encoding::from_name(options.encoding, "`encoding`");
  for (const Input& input : options.inputs) {
    // As a path, the URL would appear in messages with its password.
    if (DatabaseUrl::is_server_url(input.path)) {
      fail(Error::Kind::usage, "a database URL is not a file; give it to `db`, with `query`");
    }
  }
  if (options.pre.empty() && !options.pre_glob.empty()) {
    fail(Error::Kind::usage, "`pre_glob` selects the files for `pre`; name the command with `pre`");
  }
  const bool reads_files = !std::ranges::all_of(
      options.inputs, [](const Input& input) { return input.query.has_value(); });
  if (reads_files && options.input_format == InputOptions::Format::text && !options.field.empty()) {
    fail(Error::Kind::usage,
         "`field` requires records, but `input_format` is text; name the format of the records");
  }
}

InputSetup::InputSetup(FileSystem& file_system, const InputOptions& input_options)
    : files(file_system),
      options(input_options),
      encoding(Encoding::from_name(options.encoding, "`encoding`")),
      member_filter(files, options) {}

void InputSetup::reserve_memory(std::span<const Split> splits, MemoryBudget& budget) {
  reserve_split_list(splits, budget);
  reserve_decoding(budget);
  reserve_decompressors(splits, budget);
  reserve_format_readers(splits, budget);
}

void InputSetup::reserve_decoding(MemoryBudget& budget) {
  constexpr std::size_t chunk_count = 3;  // About as much text as a block takes, in any encoding.
  const std::size_t bytes = budget.threads() * (chunk_count + 1) * DecodingStream::chunk_memory;
  // Any file may have a byte order mark. Under a small budget, one thread decodes such a file.
  if (encoding.is_utf8() && bytes > budget.available_bytes() / 32) return;
  budget.reserve(bytes, "the text that is decoded ahead");
  decode_ahead_chunk_count_ = chunk_count;
}

void InputSetup::reserve_decompressors(std::span<const Split> splits, MemoryBudget& budget) {
  const InputFile* max_memory_file = nullptr;
  std::size_t required_bytes = 0;
  std::size_t bytes_per_thread = 0;
  bool has_variable_window = false;
  for (const Split& split : splits) {
    for (const FileRange& range : split) {
      const Compression* const compression = range.file->get_compression();
      if (compression == nullptr) continue;
      has_variable_window |= compression->read_memory != nullptr;
      const std::size_t memory = get_decompressor_memory(*range.file);
      bytes_per_thread =
          std::max(bytes_per_thread, memory * compression->read_memory_factor_per_thread);
      if (memory > required_bytes) {
        required_bytes = memory;
        max_memory_file = range.file;
      }
    }
  }
  const std::size_t archive_bytes = has_archive(splits) ? get_archive_memory(min_member_memory) : 0;
  if (required_bytes + archive_bytes == 0) return;

  // Half of the available memory is left for side data, which is built later.
  const std::size_t max_useful_count =
      std::min<std::size_t>(std::ranges::count_if(splits, needs_decompressor), budget.threads());
  decompressor_count_ = std::clamp<std::size_t>(
      budget.available_bytes() / 2 / (required_bytes + archive_bytes), 1, max_useful_count);
  if (archive_bytes != 0) reserve_archives(budget);
  if (max_memory_file == nullptr) return;
  auto& [memory, threads] = decompressor_limits_;
  threads = budget.threads() / decompressor_count_;
  // Only each file's first member was inspected, and a later one may need a larger window.
  const std::size_t preferred_bytes = std::max(has_variable_window ? max_standard_window_size : 0,
                                               threads > 1 ? threads * bytes_per_thread : 0);
  memory = std::max(
      required_bytes,
      std::min<std::size_t>(preferred_bytes, budget.available_bytes() / 4 / decompressor_count_));
  budget.reserve(decompressor_count_ * memory,
                 str_format("the {} needed to decompress {}", format_size(required_bytes),
                            max_memory_file->path));
}

void InputSetup::reserve_archives(MemoryBudget& budget) {
  member_memory_ = std::clamp<std::size_t>(budget.available_bytes() / 8 / decompressor_count_,
                                           min_member_memory, max_standard_window_size);
  budget.reserve(decompressor_count_ * get_archive_memory(member_memory_), "reading an archive");
}

std::size_t InputSetup::get_decompressor_memory(const InputFile& file) const {
  const Compression& compression = *file.get_compression();
  if (compression.read_memory == nullptr || !file.has_size()) return compression.min_read_memory;
  if (file.kind == InputFile::Kind::memory) return compression.read_memory(file.get_memory());
  std::array<char, 2 * kib> prefix{};
  return compression.read_memory(
      {prefix.data(), files.open(file.path)->read_at(0, prefix.data(), prefix.size())});
}

bool needs_decompressor(const Split& split) {
  return std::ranges::any_of(split, [](const FileRange& range) {
    return range.file->get_compression() != nullptr || range.file->is_archive();
  });
}

}  // namespace millrace

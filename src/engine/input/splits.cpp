#include "engine/input/splits.h"

#include <algorithm>

#include "base/messages.h"
#include "base/numbers.h"
#include "engine/input/listing_memory.h"
#include "io/charset/encoding.h"

namespace millrace {
namespace {

constexpr std::uint64_t hadoop_local_block_size = 32 * mib;
constexpr std::uint64_t max_batch_bytes = 2 * mib;
constexpr std::size_t max_batch_files = 256;
constexpr std::uint64_t assumed_compression_ratio = 8;
constexpr std::uint64_t max_splits_per_file = 10'000'000;

}  // namespace

std::vector<Split> plan_splits(std::span<const InputFile> files, const Options& options,
                               bool batch_small_files) {
  const std::uint64_t split_size =
      std::max({std::uint64_t{1}, options.min_split.value_or(0),
                std::min(options.max_split.value_or(UINT64_MAX), hadoop_local_block_size)});
  const std::uint64_t batch_limit = batch_small_files ? std::min(split_size, max_batch_bytes) : 0;
  const bool is_utf8 = Encoding::from_name(options.encoding, "`encoding`").is_utf8();
  ListingMemory memory(options.memory, "splits", "a larger `max_split`");
  std::vector<Split> splits;
  std::uint64_t batch_capacity = 0;
  for (const InputFile& file : files) {
    const bool is_compressed = file.get_compression() != nullptr || file.is_archive();
    const std::uint64_t weight = file.size * (is_compressed ? assumed_compression_ratio : 1);
    if (file.has_size() && weight < batch_capacity && splits.back().size() < max_batch_files &&
        splits.back().back().file->operand_index == file.operand_index) {
      splits.back().push_back({&file});
      batch_capacity -= weight;
      continue;
    }
    // Any other file must be read from its start to know its offsets. Workers share its one split.
    const bool is_splittable =
        file.get_format().is_splittable && is_utf8 && !is_compressed && file.has_size();
    const std::uint64_t size = is_splittable ? file.size : 0;
    if (size / split_size > max_splits_per_file) {
      fail(Error::Kind::limit, "{} would have more than {} splits; raise `max_split`", file.path,
           max_splits_per_file);
    }
    memory.reserve((size / split_size + 1) * (split_overhead_bytes + sizeof(FileRange)));
    // Hadoop lets the last split be up to 10% larger.
    std::uint64_t begin = 0;
    for (; size - begin > split_size && size - begin - split_size > split_size / 10;
         begin += split_size) {
      splits.push_back({{&file, begin, begin + split_size}});
    }
    splits.push_back({{&file, begin}});
    batch_capacity = file.has_size() ? batch_limit - std::min(batch_limit, weight) : 0;
  }
  return splits;
}

}  // namespace millrace

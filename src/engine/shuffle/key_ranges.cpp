#include "engine/shuffle/key_ranges.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace millrace {

std::vector<SizedRange> split_into_key_ranges(std::span<const Run> runs, std::uint64_t bytes,
                                              bool whole_partitions) {
  std::vector<std::pair<std::string_view, std::uint64_t>> samples;
  for (const Run& run : runs) {
    std::uint64_t end = run.size;
    for (auto entry = run.index.rbegin(); entry != run.index.rend(); ++entry) {
      const std::string_view key = entry->key;
      samples.emplace_back(whole_partitions ? key.substr(0, column_size) : key,
                           std::exchange(end, entry->position) - entry->position);
    }
  }
  std::ranges::sort(samples);

  std::vector<SizedRange> ranges{{.keys = {partition_prefix(0), {}}}};
  std::string_view previous;
  for (const auto& [key, size] : samples) {
    if (ranges.back().bytes >= bytes && key != previous) {
      ranges.back().keys.end = key;
      ranges.push_back({.keys = {std::string(key), {}}});
    }
    ranges.back().bytes += size;
    previous = key;
  }
  return ranges;
}

}  // namespace millrace

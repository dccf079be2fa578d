// Arbitrary keys survive sorting, run writing, spilling and range merging, in order.
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"
#include "engine/shuffle/run_writer.h"
#include "engine/shuffle/sort_buffer.h"
#include "fuzz/fuzz.h"

namespace millrace::test {
namespace {

/// Each pair's partition, key and value size.
using Pairs = std::vector<std::tuple<unsigned, std::string, std::size_t>>;

const MemoryBudget& get_budget() {
  static const MemoryBudget min_budget(MemoryBudget::min_total_bytes, 1);
  return min_budget;
}

/// Returns a store whose memory is full. Filling it is slow, so it is reused until it has spilled
/// 64 MiB.
RunStore& get_spilling_store() {
  static std::optional<RunStore> store;
  if (!store || store->spilled_bytes() > 64 * mib) {
    store.emplace(local_file_system(), std::filesystem::temp_directory_path(), get_budget());
    std::string filler(get_budget().in_memory_run_bytes() - 100, '\0');
    store->add_segment(filler.data(), filler.size());
  }
  return *store;
}

void add_pair(SortBuffer& buffer, std::string_view key, std::size_t value_size) {
  const std::array sizes = {static_cast<std::uint32_t>(key.size()),
                            static_cast<std::uint32_t>(value_size)};
  std::string pair(reinterpret_cast<const char*>(sizes.data()), Pair::header);
  pair.append(key).append(value_size + PaddedView::padding, 'v');
  require(buffer.try_add({pair.data(), pair.size() - PaddedView::padding}));
}

Run write_run(SortBuffer& buffer, const Partitioning& partitioning, RunWriter writer) {
  buffer.drain(partitioning, {}, [&](unsigned partition, PairCursor& pairs) {
    for (writer.start_partition(partition); pairs.next();) writer.add(pairs.key, pairs.value);
  });
  return writer.finish();
}

Pairs merge(RunStore& store, std::span<const Run> runs) {
  static AnonymousMapping memory;
  Pairs actual;
  for (const SizedRange& range : split_into_key_ranges(runs, 1, false)) {
    Merger merger(store, runs, range.keys, {}, memory);
    while (const auto partition = merger.next_partition()) {
      for (merger.select_partition(*partition); merger.next();) {
        actual.emplace_back(*partition, merger.key, merger.value.size());
      }
    }
  }
  return actual;
}

}  // namespace

void fuzz(FuzzInput input) {
  ::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Clearing a huge page would take most of the time.
  RunStore in_memory_store(local_file_system(), "", get_budget());
  RunStore& store = input.byte() % 2 == 0 ? get_spilling_store() : in_memory_store;
  const auto partitions = static_cast<unsigned>(1 + input.byte() % 3);
  const Partitioning partitioning{partitions, [&](std::string_view key) {
                                    return static_cast<unsigned>(key.size() % partitions);
                                  }};
  const std::size_t max_index_entries = input.one_of({2, 16});

  static SortBuffer buffer(mib);
  std::vector<Run> runs;
  Pairs expected;
  std::size_t large_value_count = 0;
  for (std::string key; !input.rest.empty();) {
    const std::size_t shape = input.byte();
    key.resize(input.byte(), 'k');
    key += input.take(shape % 16);
    // A few large values make many blocks out of few keys.
    const std::size_t value_size =
        (shape & 16) != 0 && ++large_value_count <= 16 ? 13'000 : shape / 32;
    add_pair(buffer, key, value_size);
    expected.emplace_back(partitioning.get_partition(key), key, value_size);
    if ((shape >= 240 && runs.size() < 8) || input.rest.empty()) {
      runs.push_back(write_run(buffer, partitioning, {store, nullptr, max_index_entries}));
    }
  }

  Pairs actual = merge(store, runs);
  require(std::ranges::is_sorted(
      actual, {}, [](const auto& pair) { return std::tie(std::get<0>(pair), std::get<1>(pair)); }));
  std::ranges::sort(actual);
  std::ranges::sort(expected);
  require(actual == expected);
}

}  // namespace millrace::test

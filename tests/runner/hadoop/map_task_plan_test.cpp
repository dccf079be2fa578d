#include "runner/hadoop/map_task_plan.h"

#include <algorithm>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "base/numbers.h"

namespace millrace::hadoop {
namespace {

constexpr std::uint64_t block_size = 128 * mib;

/// Cuts a file as a local run does.
std::vector<Split> make_splits(const InputFile& file) {
  std::vector<Split> splits;
  for (std::uint64_t begin = 0; begin < file.size; begin += 32 * mib) {
    splits.push_back({{&file, begin, begin + 32 * mib}});
  }
  return splits;
}

std::vector<StoredBlock> get_no_locations(const InputFile& /*file*/) {
  return {};
}

TEST(MapTasks, ReadEverySplitOnceOnAMachineThatHasIt) {
  const InputFile file{.path = "large", .size = 100 * gib + 5};
  std::mt19937 rng(7);
  std::vector<StoredBlock> blocks;
  for (std::uint64_t begin = 0; begin < file.size; begin += block_size) {
    blocks.push_back({std::min(begin + block_size, file.size), {}});
    for (int i = 0; i < 3; ++i) blocks.back().hosts.push_back(std::to_string(rng() % 10));
  }
  const std::vector<Split> splits = make_splits(file);
  const auto tasks = plan_map_tasks(splits, {}, [&](const InputFile&) { return blocks; });

  std::vector<std::size_t> read;
  for (const MapTask& task : tasks) {
    EXPECT_LE(task.bytes, gib);
    for (const std::size_t split : task.splits) {
      const auto& hosts = blocks[splits[split].front().begin / block_size].hosts;
      EXPECT_NE(std::ranges::find(hosts, task.host), hosts.end());
      read.push_back(split);
    }
  }
  std::vector<std::size_t> all(splits.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(read);
  EXPECT_EQ(read, all);
  EXPECT_LE(tasks.size(), 100 + 10);  // Only each machine's last is not full.
}

TEST(MapTasks, FollowTheSplitOptions) {
  const InputFile file{.path = "large", .size = 4 * gib};
  const std::vector<Split> splits = make_splits(file);
  Options options;
  EXPECT_EQ(plan_map_tasks(splits, options, get_no_locations).size(), 4);
  options.max_split = 128 * mib;
  EXPECT_EQ(plan_map_tasks(splits, options, get_no_locations).size(), 32);
  options.min_split = 2 * gib;
  EXPECT_EQ(plan_map_tasks(splits, options, get_no_locations).size(), 2);
}

TEST(MapTasks, DistributeManySmallFiles) {
  const InputFile file{.path = "small", .size = 100};
  const std::vector<Split> splits(40, Split(256, FileRange{&file}));
  EXPECT_EQ(plan_map_tasks(splits, {}, get_no_locations).size(), 10);
}

}  // namespace
}  // namespace millrace::hadoop

#include "runner/hadoop/map_task_plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/numbers.h"

namespace millrace::hadoop {
namespace {

constexpr std::uint64_t default_task_size = gib;

/// Opening a file on HDFS takes about as long as mapping this much.
constexpr std::uint64_t min_file_cost = mib;

class TaskPacker {
 public:
  explicit TaskPacker(std::uint64_t limit) : limit_(limit) {}

  void add(std::size_t split_index, const Split& split, std::span<const std::string> hosts) {
    const std::uint64_t cost = std::max(get_split_size(split), split.size() * min_file_cost);
    // Prefer a task with enough capacity. Otherwise start one on the least loaded host.
    const std::string& name = *std::ranges::min_element(hosts, {}, [&](const std::string& host) {
      return std::pair(hosts_[host].remaining_capacity < cost, hosts_[host].load);
    });
    Host& host = hosts_[name];
    if (host.remaining_capacity < cost) {
      host.task = tasks_.size();
      host.remaining_capacity = std::max(limit_, cost);
      tasks_.emplace_back().host = name;
    }
    host.remaining_capacity -= cost;
    host.load += cost;
    tasks_[host.task].splits.push_back(split_index);
    tasks_[host.task].bytes += get_split_size(split);
  }

  std::vector<MapTask> finish() && { return std::move(tasks_); }

 private:
  struct Host {
    std::size_t task = 0;
    std::uint64_t remaining_capacity = 0;
    std::uint64_t load = 0;
  };

  std::uint64_t limit_;
  std::map<std::string, Host> hosts_;
  std::vector<MapTask> tasks_;
};

}  // namespace

std::uint64_t get_split_size(const Split& split) {
  std::uint64_t size = 0;
  for (const FileRange& range : split) size += std::min(range.end, range.file->size) - range.begin;
  return size;
}

std::vector<MapTask> plan_map_tasks(
    std::span<const Split> splits, const Options& options,
    const std::function<std::vector<StoredBlock>(const InputFile&)>& locate) {
  TaskPacker packer(
      std::max(options.min_split.value_or(0), options.max_split.value_or(default_task_size)));
  const std::vector<std::string> unknown_hosts(1);
  const InputFile* located = nullptr;
  std::vector<StoredBlock> blocks;
  for (std::size_t split_index = 0; split_index < splits.size(); ++split_index) {
    const FileRange& first = splits[split_index].front();
    if (std::exchange(located, first.file) != first.file) blocks = locate(*first.file);
    const auto block = std::ranges::upper_bound(blocks, first.begin, {}, &StoredBlock::end);
    const bool is_known = block != blocks.end() && !block->hosts.empty();
    packer.add(split_index, splits[split_index], is_known ? block->hosts : unknown_hosts);
  }
  return std::move(packer).finish();
}

}  // namespace millrace::hadoop

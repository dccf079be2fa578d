#include "base/resource_limits.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>
#include <vector>

namespace millrace {
namespace {

/// Returns the numbers that a file starts with: none if it is missing, or says "max" or "-1".
std::vector<std::uint64_t> read_limits(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

/// Lowers `limits` to those of one control group, under the names of cgroup v2 and v1.
void apply_group(const std::string& directory, ResourceLimits& limits) {
  for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
    for (const auto bytes : read_limits(directory + name)) {
      limits.memory = std::min(limits.memory, bytes);
    }
  }
  std::vector<std::uint64_t> quota_and_period;
  for (const char* name : {"/cpu.max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us"}) {
    for (const auto number : read_limits(directory + name)) quota_and_period.push_back(number);
  }
  if (quota_and_period.size() == 2) {
    const std::uint64_t cpus = (quota_and_period[0] - 1) / quota_and_period[1] + 1;
    limits.cpus = static_cast<unsigned>(std::min<std::uint64_t>(limits.cpus, cpus));
  }
}

void apply_control_groups(const std::string& root, ResourceLimits& limits) {
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    const bool is_relevant = controllers.empty() || controllers == "memory" ||
                             controllers == "cpu" || controllers.starts_with("cpu,");
    if (!is_relevant) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + controllers;
    // The limits of every ancestor also apply.
    for (; group.starts_with('/'); group.erase(group.rfind('/'))) {
      apply_group(mount + group, limits);
    }
    apply_group(mount, limits);
  }
}

unsigned count_allowed_cpus() {
  cpu_set_t cpus;
  if (::sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

ResourceLimits ResourceLimits::detect(const std::string& root) {
  ResourceLimits limits{
      .cpus = count_allowed_cpus(),
      .memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) {
      limits.memory = std::min<std::uint64_t>(limits.memory, limit.rlim_cur);
    }
  }
  apply_control_groups(root, limits);
  return limits;
}

}  // namespace millrace

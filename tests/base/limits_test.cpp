#include <gtest/gtest.h>
#include <millrace/error.h>

#include "base/memory_budget.h"
#include "base/resource_limits.h"
#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

ResourceLimits detect_limits(const Files& files) {
  const TemporaryDirectory root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text);
  }
  return ResourceLimits::detect(root.path());
}

TEST(ResourceLimits, TakesTheTightestLimitOfItsControlGroups) {
  const ResourceLimits v2 = detect_limits({{"proc/self/cgroup", "0::/jobs/one\n"},
                                           {"sys/fs/cgroup/jobs/memory.max", "300000000\n"},
                                           {"sys/fs/cgroup/jobs/one/memory.max", "max\n"},
                                           {"sys/fs/cgroup/jobs/one/cpu.max", "50000 100000\n"}});
  EXPECT_EQ(v2.memory, 300'000'000U);
  EXPECT_EQ(v2.cpus, 1U);

  // Inside a container, the group's directory is mounted as the root.
  const ResourceLimits v1 =
      detect_limits({{"proc/self/cgroup", "5:cpu:/box\n4:memory:/box\n"},
                     {"sys/fs/cgroup/memory/memory.limit_in_bytes", "200000000\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(v1.memory, 200'000'000U);
  EXPECT_EQ(v1.cpus, detect_limits({}).cpus);
}

TEST(MemoryBudget, FitsThreadsAndReservationsIntoTheTotal) {
  MemoryBudget budget(64 * mib, 64);
  EXPECT_EQ(budget.threads(), 3U);
  const std::size_t before = budget.get_collector_bytes(false);
  budget.reserve(20 * mib, "a list");
  EXPECT_LT(budget.get_collector_bytes(false), before);
  EXPECT_THROW(budget.reserve(20 * mib, "another"), Error);
  EXPECT_EQ(MemoryBudget(64 * gib, 2).record_limit(), 64 * mib);
}

TEST(Sizes, ParseWithUnitSuffixes) {
  EXPECT_EQ(parse_size("size", "010"), 10U);
  EXPECT_EQ(parse_size("size", "64m"), 64 * mib);
  EXPECT_EQ(parse_size("size", "1.5GiB"), 1536 * mib);
  EXPECT_EQ(parse_size("size", "2kB"), 2048U);
  for (const char* wrong : {"", "0", "-1", "M", "1X", "1e3", "nan", "inf", "99999999T"}) {
    EXPECT_THROW(parse_size("size", wrong), Error) << wrong;
  }
}

}  // namespace
}  // namespace millrace::test

#include <algorithm>
#include <tuple>

#include <gtest/gtest.h>

#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"
#include "engine/task/map_output.h"
#include "support/jobs.h"

namespace millrace::test {
namespace {

using Row = std::tuple<unsigned, std::string, std::string>;

/// Uses three byte values, including NUL, so that keys tie and share prefixes of every length.
std::string make_random_key(std::mt19937& rng) {
  std::string key(rng() % 8 == 0 ? rng() % 300 : 0, 'p');
  for (std::size_t size = rng() % 14; size > 0; --size) key += "\0a\xFF"[rng() % 3];
  return key;
}

class RunMerge : public testing::Test {
 protected:
  RunMerge() {
    options_.threads = 1;
    options_.memory = MemoryBudget::min_total_bytes;
    options_.temp_dir = directory_.path();
  }

  /// Writes `count` runs of random pairs, and returns all the pairs sorted.
  std::vector<Row> write_runs(JobState& job, SortedRuns& runs, std::size_t count,
                              std::size_t pairs) {
    std::vector<Row> rows;
    MapOutput output(job, spec_.stages[0], partitions, runs, {});
    Task task(job);
    Context<std::string_view, std::string_view> context(task, output);
    for (std::size_t run = 0; run < count; ++run) {
      for (std::size_t i = rng_() % pairs; i > 0; --i) {
        const std::string key = make_random_key(rng_);
        const std::string value(rng_() % 150, 'v');
        context.write(key, value);
        rows.emplace_back(HashPartitioner<std::string_view>::partition(key, partitions), key,
                          value);
      }
      context.flush();
      output.drain();
    }
    std::ranges::sort(rows);
    return rows;
  }

  static std::vector<Row> merge(JobState& job, const SortedRuns& runs, std::uint64_t range_bytes) {
    std::vector<Row> rows;
    AnonymousMapping memory;
    for (const SizedRange& range : split_into_key_ranges(runs.all(), range_bytes, false)) {
      Merger merger(job.runs, runs.all(), range.keys, {}, memory);
      while (const auto partition = merger.next_partition()) {
        merger.select_partition(*partition);
        while (merger.next()) {
          const auto current = std::make_pair(*partition, merger.key);
          if (!rows.empty()) {
            const auto previous =
                std::make_pair(get<0>(rows.back()), std::string_view(get<1>(rows.back())));
            EXPECT_TRUE(merger.repeats ? previous == current : previous < current);
          }
          rows.emplace_back(*partition, merger.key, merger.value);
        }
      }
    }
    std::ranges::sort(rows);  // The order of values within a key is unspecified.
    return rows;
  }

  struct TextPairs : Mapper<std::string_view, std::string_view> {
    static void map(Line /*line*/, Context& /*context*/) {}
  };

  static constexpr unsigned partitions = 5;
  std::mt19937 rng_{5};
  TemporaryDirectory directory_;
  detail::JobSpec spec_ = millrace::job<TextPairs>().spec();
  Options options_;
};

TEST_F(RunMerge, YieldsEveryPairOnceInOrderForAnyRangesAndRunCount) {
  for (const std::size_t count : {0, 1, 2, 3, 7, 20}) {
    JobState job(spec_, options_, local_file_system());
    SortedRuns runs(job, spec_.stages[0], {});
    const std::vector<Row> expected = write_runs(job, runs, count, 6000);
    EXPECT_TRUE(merge(job, runs, 1) == expected);
    EXPECT_TRUE(merge(job, runs, 300'000) == expected);
  }
}

TEST_F(RunMerge, MergesRunsThatExceedTheMaxFanIn) {
  JobState job(spec_, options_, local_file_system());
  SortedRuns runs(job, spec_.stages[0], {});
  const std::vector<Row> expected = write_runs(job, runs, 700, 200);
  EXPECT_LE(runs.all().size(), 257U);
  EXPECT_GT(job.runs.spilled_bytes(), 0U);
  EXPECT_TRUE(merge(job, runs, 1'000'000) == expected);
}

}  // namespace
}  // namespace millrace::test

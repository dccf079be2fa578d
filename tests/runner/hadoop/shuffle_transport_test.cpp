#include "runner/hadoop/shuffle_transport.h"

#include <array>
#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "engine/shuffle/merger.h"
#include "support/fails_with.h"

namespace millrace::hadoop {
namespace {

using Pairs = std::multiset<std::pair<std::string, std::string>>;

class PairsCursor final : public PairCursor {
 public:
  explicit PairsCursor(const Pairs& pairs) : next_(pairs.begin()), end_(pairs.end()) {}

  bool next() override {
    if (next_ == end_) return false;
    padded_.clear();
    padded_.append(next_->first + next_->second);
    key = padded_.view().substr(0, next_->first.size());
    value = padded_.view().substr(key.size());
    ++next_;
    return true;
  }

 private:
  Pairs::const_iterator next_;
  Pairs::const_iterator end_;
  Buffer padded_;
};

class HadoopShuffle : public testing::Test {
 protected:
  static constexpr unsigned partitions = 2;

  static Options small_budget() {
    Options options;
    options.memory = 32 * mib;
    options.threads = 1;
    options.temp_dir = testing::TempDir();
    return options;
  }

  /// Sends random pairs, from empty ones to some that span several blocks.
  void map(std::size_t source) {
    SortedRuns runs(job, spec.stages[0], {});
    runs.add(false, [&](const Collector::Visit& visit) {
      for (unsigned partition = 0; partition < partitions; ++partition) {
        Pairs pairs;
        for (int i = 0; i < 200; ++i) pairs.emplace(text(), text());
        sent[partition].insert(pairs.begin(), pairs.end());
        PairsCursor cursor(pairs);
        visit(partition, cursor);
      }
    });
    send_runs(job, runs, source, {}, [&](const LabelledBlock& block) {
      blocks[static_cast<unsigned char>(block.label[3])].emplace(block.label, block.bytes);
    });
  }

  Pairs reduce(unsigned partition) {
    SortedRuns runs(job, spec.stages[0], {});
    auto next = blocks[partition].begin();
    receive_runs(runs, partition, [&]() -> std::optional<LabelledBlock> {
      if (next == blocks[partition].end()) return std::nullopt;
      const auto& [label, bytes] = *next++;
      return LabelledBlock{label, bytes};
    });
    AnonymousMapping memory;
    Merger merger(job.runs, runs.all(), {partition_prefix(partition), {}}, {}, memory);
    merger.select_partition(partition);
    Pairs received;
    while (merger.next()) received.emplace(merger.key, merger.value);
    return received;
  }

  std::string text() {
    const std::size_t size = rng() % (rng() % 100 == 0 ? 600'000 : 6);
    return std::string(size, static_cast<char>(rng()));
  }

  detail::JobSpec spec = [] {
    detail::JobSpec one_stage;
    one_stage.stages.emplace_back();
    return one_stage;
  }();
  Options options = small_budget();
  JobState job{spec, options, local_file_system()};
  std::mt19937 rng{11};
  std::array<Pairs, partitions> sent;
  std::array<std::map<std::string, std::string>, partitions> blocks;  ///< As Hadoop sorts them.
};

TEST_F(HadoopShuffle, GivesEachReducerItsPairsFromEveryMapper) {
  for (const std::size_t source : {300, 0, 44}) map(source);
  for (unsigned partition = 0; partition < partitions; ++partition) {
    EXPECT_TRUE(reduce(partition) == sent[partition]) << partition;
  }
}

TEST_F(HadoopShuffle, DetectsALostBlock) {
  map(0);
  ASSERT_GT(blocks[0].size(), 2);
  blocks[0].erase(std::next(blocks[0].begin()));
  EXPECT_TRUE(test::fails_with([&] { reduce(0); }, "lost"));
}

}  // namespace
}  // namespace millrace::hadoop

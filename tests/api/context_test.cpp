// What a task gets from its context, and what it can send to the program that runs the job.

#include <algorithm>
#include <ranges>

#include <gmock/gmock.h>

#include <millrace/accumulator.h>

#include "support/jobs.h"

namespace millrace::test {
namespace {

static_assert(std::ranges::input_range<Tokens>);
static_assert(std::ranges::input_range<Values<std::string_view, int>>);

constexpr Accumulator<std::vector<std::string>> all_lines("lines");

struct ReportingMapper : Mapper<None, None> {
  static void map(Line line, Context& context) {
    context.warn("the same warning");
    all_lines.add(context, {std::string(line), std::to_string(context.task_id())});
  }
};

TEST(Context, AccumulatorsAreMergedAndWarningsAreDeduplicated) {
  struct {
    void merge(const Strings& partial) { partials.push_back(partial); }
    std::vector<Strings> partials;
  } total;
  Strings warnings;
  Options options;
  options.inputs = {Input::memory({"a\0\n\n", 4}), Input::memory("b")};
  options.on_warning = [&](std::string_view warning) { warnings.emplace_back(warning); };
  all_lines.merge_into(options, total);
  collect_results(job<ReportingMapper>(), options);
  EXPECT_THAT(total.partials, testing::UnorderedElementsAre(Strings{{"a\0", 2}, "0"},
                                                            Strings{"", "0"}, Strings{"b", "1"}));
  EXPECT_EQ(warnings, Strings{"the same warning"});
}

struct PartitionReducer : Reducer<std::string_view, std::uint64_t> {
  static void reduce(std::string_view word, Values& /*counts*/, Context& context) {
    context.write(word, context.partition().value());
  }
};

TEST(Context, AReducerKnowsItsPartition) {
  EXPECT_EQ(collect_results(job<BlockWords>().reducer<PartitionReducer>().reducers(2),
                            make_memory_options("a b")),
            (Strings{"a=0", "b=1"}));
}

struct ReservingMapper : BlockWords {
  static void setup(Context& context) {
    context.reserve_memory("the table", context.config().integer("bytes", 0));
  }
};

TEST(Context, AReservationCountsOnceForEachPurpose) {
  Options options = make_memory_options("a\nb\nc\nd\n");
  options.memory = 32 << 20;
  options.max_split = 2;
  EXPECT_EQ(collect_results(job<ReservingMapper>().set("bytes", "15000000"), options).size(), 4U);
  EXPECT_THAT(get_failure_message(job<ReservingMapper>().set("bytes", "30000000"), options),
              testing::HasSubstr("the table does not fit"));
}

struct SideFileMapper : Mapper<std::string_view, None> {
  static void map(Line /*line*/, Context& context) {
    context.write(context.side_file("list").bytes, {});
  }
};

TEST(Context, ASideFileMayComeFromMemory) {
  EXPECT_EQ(
      collect_results(job<SideFileMapper>().side_file("list", SideFile{"no/such/file", "abc"}),
                      make_memory_options("a")),
      Strings{"abc="});
}

struct HadoopStyleMapper : Mapper<std::uint64_t, std::string_view> {
  void map(std::uint64_t offset, Line line, Context& context) const {
    for (const Word word : words(line, WordRule::unicode())) context.write(offset, word);
  }
};

TEST(Mapper, MayTakeAnOffsetAndALineAndUseATemporaryWordRule) {
  EXPECT_EQ(collect_results(job<HadoopStyleMapper>().map_only(), make_memory_options("a, b\nc!")),
            (Strings{"0=a", "0=b", "5=c"}));
}

struct WholeSplitMapper : Mapper<std::uint64_t, None> {
  static constexpr bool whole_split = true;

  void map(Lines text, Context& /*context*/) {
    EXPECT_EQ(text.offset(), size);
    size += text.size();
  }
  void cleanup(Context& context) const { context.write(size, {}); }

  std::uint64_t size = 0;
};

TEST(Mapper, MayAskForItsWholeSplitInOrder) {
  const std::string text(5'000'000, '\n');
  EXPECT_EQ(collect_results(job<WholeSplitMapper>(), make_memory_options(text)),
            Strings{"5000000="});
}

TEST(Options, AFailedPreCommitCheckLeavesNoOutput) {
  const TemporaryDirectory directory;
  Options options = make_memory_options("a b");
  options.output = directory.path("out");
  options.pre_commit_check = [](const Report& report) {
    throw Error(Error::Kind::input,
                std::to_string(report.counter("Map output records")) + " words");
  };
  EXPECT_EQ(get_failure_message(word_count(), options), "2 words");
  EXPECT_EQ(directory.read(), Files{});
}

}  // namespace
}  // namespace millrace::test

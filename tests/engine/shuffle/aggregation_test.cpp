// Batched aggregation, the sort, and the merge without a sort, against simple references.
#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/shuffle/merger.h"
#include "engine/shuffle/radix_sort.h"
#include "engine/task/map_output.h"
#include "support/jobs.h"

namespace millrace::test {
namespace {

TEST(RadixSort, OrdersEntriesAsIntegers) {
  std::mt19937_64 rng(3);
  const auto to_integer = [](const SortEntry& entry) { return std::bit_cast<__uint128_t>(entry); };
  for (const std::size_t count : {0, 1, 2, 16, 17, 300, 2048, 2049, 20'000}) {
    for (const std::uint64_t mask : {0UL, ~0UL, 0x0100'0000'8100'0003UL}) {
      std::vector<SortEntry> entries;
      for (std::size_t i = 0; i < count; ++i)
        entries.push_back({.low = (rng() & mask) << 40 | (count - i), .high = rng() & mask});
      std::vector<SortEntry> expected = entries;
      std::ranges::sort(expected, {}, to_integer);
      RadixSorter().sort(entries);
      EXPECT_TRUE(std::ranges::equal(entries, expected, {}, to_integer, to_integer)) << count;
    }
  }
}

/// Returns lines of one word each, of 0 to 76 bytes, with `vocabulary_size` distinct ones at most.
std::string make_word_lines(std::size_t line_count, std::size_t vocabulary_size) {
  std::mt19937 rng(4);
  std::string text;
  for (std::size_t i = 0; i < line_count; ++i) {
    const std::size_t word = rng() % (i % 2 == 0 ? 50 : vocabulary_size);
    if (word != 0) text += std::string(word % 3 == 0 ? word % 71 : 0, 'p') + std::to_string(word);
    text += '\n';
  }
  return text;
}

Strings count_lines_in_reference(std::string_view text, int weight) {
  std::map<std::string_view, int> counts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = text.find('\n', start);
    counts[text.substr(start, end - start)] += weight;
  }
  Strings rows;
  for (const auto& [line, count] : counts) rows.push_back(str_format("{}={}", line, count));
  return rows;
}

template <class V>
struct EachLineMapper : Mapper<std::string_view, V> {
  static void map(Lines text, Context<std::string_view, V>& context) {
    context.write_each(lines(text), 3);
  }
};

template <class V>
struct ForwardingMapper : Mapper<std::string_view, V> {
  static void map(std::string_view key, V value, Context<std::string_view, V>& context) {
    context.write(key, value);
  }
};

/// The table has one code path for std::uint64_t counts, and one for every other value.
template <class V>
void check_line_counts() {
  const auto counting = job<EachLineMapper<V>>().template reducer<Sum>();
  const auto chained = counting.then(job<ForwardingMapper<V>>().template reducer<Sum>());
  for (const std::size_t line_count : {0, 5, 70, 30'000}) {
    const std::string text = make_word_lines(line_count, 20'000);
    const Strings expected = count_lines_in_reference(text, 3);
    Report report;
    EXPECT_TRUE(collect_results(counting, make_memory_options(text), &report) == expected);
    EXPECT_EQ(report.counter("Map output records"), line_count);
    EXPECT_TRUE(collect_results(chained, make_memory_options(text)) == expected);
  }
  // These keys exceed the budget for hash-partitioned runs, so they are sorted instead.
  std::string text;
  for (int i = 0; i < 10'000; ++i) text += std::to_string(i % 9000) + std::string(600, 'p') + '\n';
  Options options = make_memory_options(text);
  options.memory = 32 << 20;
  EXPECT_TRUE(collect_results(chained, options) == count_lines_in_reference(text, 3));
}

TEST(WriteEach, AggregatesCounts) {
  check_line_counts<std::uint64_t>();
}

TEST(WriteEach, AggregatesOtherValues) {
  check_line_counts<int>();
}

TEST(HashRuns, AreSortedOnRequest) {
  const detail::JobSpec spec = word_count().spec();
  Options options;
  options.threads = 1;
  options.memory = MemoryBudget::min_total_bytes;
  JobState state(spec, options, local_file_system());
  SortedRuns runs(state, spec.stages[0], {});
  MapOutput output(state, spec.stages[0], 1, runs, {});
  Task task(state);
  Context<std::string_view, std::uint64_t> context(task, output);
  const std::string text = make_word_lines(5000, 3000);

  output.avoid_sorting();
  for (const std::uint64_t count : {1, 200}) {
    context.write_each(lines(text), count);
    context.flush();
    output.drain();
  }
  EXPECT_TRUE(runs.all().empty());
  output.require_sorting();
  output.drain();

  AnonymousMapping memory;
  Merger merger(state.runs, runs.all(), {partition_prefix(0), {}}, {}, memory);
  Strings rows;
  while (merger.next())
    rows.push_back(str_format("{}={}", merger.key, Decoder().read<std::uint64_t>(merger.value)));
  EXPECT_TRUE(rows == count_lines_in_reference(text, 201));
}

struct EachWordMapper : Mapper<std::string_view, std::uint64_t> {
  static void map(Line line, Context& context) {
    context.write_each(words(line), 1);
    context.write_each(words(line, WordRule::delimited_by(",")), 10);
    context.write_each(Strings{"z"}, 100);
  }
};

TEST(WriteEach, TakesAnyRangeWithOrWithoutACombiner) {
  const Options options = make_memory_options("a b\na");
  EXPECT_EQ(collect_results(job<EachWordMapper>().reducer<Sum>(), options),
            (Strings{"a=12", "a b=10", "b=1", "z=200"}));
  EXPECT_EQ(collect_results(job<EachWordMapper>().map_only(), options),
            (Strings{"a=1", "b=1", "a b=10", "z=100", "a=1", "a=10", "z=100"}));
}

}  // namespace
}  // namespace millrace::test

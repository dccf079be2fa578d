// For any splits, threads and shuffle path, a job writes the same bytes as a count with std::map.

#include <gtest/gtest.h>

#include "base/messages.h"
#include "support/jobs.h"
#include "support/simd_targets.h"

namespace millrace::test {
namespace {

struct LineWords : Mapper<std::string, std::uint64_t> {
  static void map(Line line, Context& context) {
    for (const std::string_view word : words(line)) context.write(word, 1);
  }
};

struct CopiedWords : Mapper<std::string, std::uint32_t> {
  static void map(Line line, Context& context) {
    for (const std::string& word : reference_words(line)) context.write(word, 1);
  }
};

/// Its data member makes it receive whole partitions.
struct Total : Reducer<std::string_view, std::uint64_t> {
  void reduce(std::string_view word, Values& counts, Context& context) {
    sum = 0;
    for (const std::uint64_t count : counts) sum += count;
    context.write(word, sum);
  }

  std::uint64_t sum = 0;
};

struct IdentityMapper : Mapper<std::string_view, std::uint64_t> {
  static void map(std::string_view word, std::uint64_t count, Context& context) {
    context.write(word, count);
  }
};

std::vector<AnyJob> word_counts() {
  return {word_count(),
          job<LineWords>().reducer<Sum>(),
          job<CopiedWords>().reducer<Sum>(),
          job<BlockWords>().reducer<Total>(),
          job<BlockWords>().combiner<Total>().reducer<Sum>(),
          word_count().then(job<IdentityMapper>())};
}

std::string numbered_words(std::mt19937& rng, std::size_t count, std::size_t distinct) {
  const Strings prefixes = {"", "w", "a-prefix-of-some-length/", std::string(150, 'x')};
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t number = rng() % distinct;
    text += str_format("{}{:x}{}", prefixes[number % 64 == 0 ? 3 : number % 3],
                       number * 0x9E3779B97F4A7C15 >> number % 32, i % 9 == 0 ? "\r\n" : " ");
  }
  return text;
}

TEST(WordCount, AnyThreadsSplitsReducersAndInstructionSet) {
  std::mt19937 rng(2);
  for_each_simd_target([&] {
    for (const AnyJob& job : word_counts()) {
      for (int round = 0; round < 4; ++round) {
        const TemporaryDirectory directory;
        Options options;
        Strings texts;
        std::size_t lines = 0;
        for (std::size_t file = rng() % 4; file > 0; --file) {
          const std::string& text = texts.emplace_back(random_text(rng, rng() % 1500));
          const std::string bom = rng() % 2 == 0 ? "\uFEFF" : "";
          options.inputs.emplace_back(directory.write(std::to_string(file), bom + text));
          lines += reference_lines(text).size();
        }
        options.output = directory.path("out");
        options.threads = 1 + rng() % 5;
        options.reducers = 1 + rng() % 4;
        options.max_split = 1 + rng() % (round == 0 ? 4 : 400);
        const Report report = run(job, options);
        ASSERT_EQ(directory.read("out"), reference_count(texts, *options.reducers));
        ASSERT_EQ(report.counter("Map input records"), lines);
      }
    }
  });
}

TEST(WordCount, WordsAndLineEndsAcrossBlocks) {
  constexpr std::size_t block = std::size_t{256} * 1024;
  for (std::size_t shift = 0; shift < 12; ++shift) {
    for (const char filler : {'\n', ' '}) {
      const std::string text = std::string(block - shift, filler) + "ab\r\n山 c\r\rab";
      Report report;
      EXPECT_EQ(collect_results(word_count(), make_memory_options(text), &report),
                (Strings{"ab=2", "c=1", "山=1"}));
      EXPECT_EQ(report.counter("Map input records"), filler == ' ' ? 4 : block - shift + 4);
    }
  }
}

TEST(WordCount, TheSameInMemoryAndSpilled) {
  std::mt19937 rng(3);
  const std::string text = numbered_words(rng, 700'000, 600'000);
  const std::map<unsigned, Files> expected = {{1, reference_count({text}, 1)},
                                              {7, reference_count({text}, 7)}};
  unsigned reducers = 1;
  for (const AnyJob& job : word_counts()) {
    for (const std::uint64_t memory : {32U << 20, 1U << 30}) {
      const TemporaryDirectory directory;
      Options options = make_memory_options(text);
      options.output = directory.path("out");
      options.memory = memory;
      options.reducers = reducers;
      const Report report = run(job, options);
      ASSERT_TRUE(directory.read("out") == expected.at(reducers));
      ASSERT_EQ(report.counter("Spilled Bytes") > 0, memory == 32U << 20);
    }
    reducers = 8 - reducers;
  }
}

TEST(WordCount, WordsThatAreEachAPrefixOfTheNext) {
  std::string text;
  Strings expected;
  for (std::size_t size = 1; size < 6000; size += 7) {
    text.insert(0, std::string(size, 'a') + " ");
    expected.push_back(std::string(size, 'a') + "=1");
  }
  EXPECT_TRUE(collect_results(word_count(), make_memory_options(text)) == expected);
}

TEST(WordCount, WordsOfEveryLengthThatDifferInOneByte) {
  std::string text;
  for (std::size_t size = 1; size < 140; ++size) {
    for (std::size_t offset = 0; offset < size; ++offset)
      text += std::string(size, 'm').replace(offset, 1, "n") + " ";
  }
  text += text;
  const Files expected = reference_count({text}, 1);
  for (const AnyJob& job : word_counts()) {
    const TemporaryDirectory directory;
    Options options = make_memory_options(text);
    options.output = directory.path("out");
    run(job, options);
    EXPECT_TRUE(directory.read("out") == expected);
  }
}

TEST(WordCount, ManyThreads) {
  std::mt19937 rng(4);
  const std::string text = numbered_words(rng, 200'000, 50'000);
  const Files expected = reference_count({text}, 3);
  for (const unsigned threads : {16, 64}) {
    const TemporaryDirectory directory;
    Options options = make_memory_options(text);
    options.output = directory.path("out");
    options.threads = threads;
    options.memory = std::uint64_t{2} << 30;
    options.reducers = 3;
    options.max_split = 30'000;
    EXPECT_EQ(run(word_count(), options).threads, threads);
    EXPECT_TRUE(directory.read("out") == expected);
  }
}

struct CopiesLines : Mapper<std::string_view, None> {
  static void setup(Context& context) { ++context.counter("Tasks"); }
  static void map(Line line, Context& context) { context.write(line, {}); }
};

TEST(MapOnly, ASmallFileIsSharedAmongThreadsAndStaysInOrder) {
  Strings lines;
  std::string text;
  for (int i = 0; i < 4000; ++i) text += lines.emplace_back(str_format("{:<1000}", i)) + "\n";
  Strings copied;
  const Report report = run(job<CopiesLines>().map_only(), make_memory_options(text),
                            [&](std::string_view line, None) { copied.emplace_back(line); });
  EXPECT_TRUE(copied == lines);
  EXPECT_EQ(report.counter("Tasks"), 4U);
}

struct BigCounts : Mapper<std::string_view, std::uint64_t> {
  static void map(Line line, Context& context) { context.write(line, 3'000'000'000); }
};

TEST(WordCount, CountsPassThirtyTwoBits) {
  EXPECT_EQ(collect_results(job<BigCounts>().reducer<Sum>(), make_memory_options("a\na\n")),
            Strings{"a=6000000000"});
}

}  // namespace
}  // namespace millrace::test

#include <atomic>

#include <gtest/gtest.h>

#include "base/messages.h"
#include "support/jobs.h"

namespace millrace::test {
namespace {

struct Numbers : Mapper<std::int64_t, std::string_view> {
  static void map(Line line, Context& context) {
    context.write(std::stoll(std::string(line)), line);
  }
};

TEST(Job, IntegerKeysSortAndPartitionAsHadoops) {
  const TemporaryDirectory directory;
  Options options = make_memory_options("10\n-1\n9\n4294967297\n-300\n");
  options.output = directory.path("out");
  options.reducers = 2;
  run(job<Numbers>(), options);
  EXPECT_EQ(directory.read("out"),
            (Files{{"_SUCCESS", ""},
                   {"part-r-00000", "-300\t-300\n10\t10\n"},
                   {"part-r-00001", "-1\t-1\n9\t9\n4294967297\t4294967297\n"}}));
}

struct LinePositions : Mapper<std::string_view, std::pair<std::uint64_t, std::string_view>> {
  static void map(Line line, Context& context) {
    context.write(line.path(), {line.offset(), line});
  }
};

TEST(Job, MapOnlyKeepsInputOrderAndEachLineHasItsOffset) {
  std::string text;
  Strings expected;
  for (int i = 0; i < 60'000; ++i) {
    const bool is_bad = i % 1000 == 1;
    expected.push_back(str_format("memory={}\t{}{}", text.size(), i, is_bad ? "\uFFFD" : ""));
    text += str_format("{}{}\r\n", i, is_bad ? "\xFF" : "");
  }
  text.insert(0, "\uFEFF");
  for (const std::uint64_t split : {1000, 100'000, 10'000'000}) {
    Options options = make_memory_options(text);
    options.max_split = split;
    options.bad_bytes = Options::BadBytes::replace;
    EXPECT_TRUE(collect_results(job<LinePositions>().map_only(), options) == expected);
  }
}

TEST(Job, MapOnlyWritesOnePartForEachSplit) {
  const TemporaryDirectory directory;
  Options options;
  options.inputs = {Input::memory("2\n1\n"), Input::memory(""), Input::memory("0")};
  options.output = directory.path("out");
  run(job<Numbers>().map_only().header("n\n"), options);
  EXPECT_EQ(directory.read("out"), (Files{{"_SUCCESS", ""},
                                          {"part-m-00000", "n\n2\t2\n1\t1\n"},
                                          {"part-m-00001", "n\n"},
                                          {"part-m-00002", "n\n0\t0\n"}}));
}

struct SkipsItsFirstLine : Mapper<std::string_view, None> {
  bool is_first = true;

  void map(Line line, Context& context) {
    if (!std::exchange(is_first, false)) context.write(line, {});
  }
};

TEST(Job, AMapperWithStateReadsOneFile) {
  const TemporaryDirectory directory;
  directory.write("a", "heading\n1\n");
  directory.write("b", "heading\n2\n");
  Options options;
  options.inputs = {directory.path()};
  EXPECT_EQ(collect_results(job<SkipsItsFirstLine>(), options), (Strings{"1=", "2="}));
}

struct TrimsItsLines : Mapper<std::string_view, None> {
  static void map(Line line, Context& context) {
    line.remove_prefix(line.find(':') + 1);
    if (line.ends_with(';')) line.remove_suffix(1);
    for (const Word word : words(line)) context.write(word, {});
  }
};

TEST(Job, ATrimmedLineHasOnlyTheWordsThatAreLeft) {
  EXPECT_EQ(
      collect_results(job<TrimsItsLines>().map_only(), make_memory_options("a\n1:b c\nd e;\nf\n")),
      (Strings{"a=", "b=", "c=", "d=", "e=", "f="}));
}

struct ByLength : Mapper<std::size_t, std::string_view> {
  static void map(Lines text, Context& context) {
    for (const Word word : words(text)) context.write(word.size(), word);
  }
};

struct LengthByInitial : Mapper<std::string_view, double> {
  static void map(Lines text, Context& context) {
    for (const Word word : words(text)) context.write(word.substr(0, 1), 0.5 * word.size());
  }
};

TEST(Job, ReadyMadeCombinersServeNumbersAndText) {
  const Options options = make_memory_options("pear fig plum kiwi peach nut");
  EXPECT_EQ(collect_results(job<ByLength>().reducer<Min>(), options),
            (Strings{"3=fig", "4=kiwi", "5=peach"}));
  EXPECT_EQ(collect_results(job<ByLength>().reducer<Max>(), options),
            (Strings{"3=nut", "4=plum", "5=peach"}));
  EXPECT_EQ(collect_results(job<LengthByInitial>().reducer<Sum>(), options),
            (Strings{"f=1.5", "k=2", "n=1.5", "p=6.5"}));
}

TEST(Job, ReplacingAReducerResetsItsImpliedCombiner) {
  EXPECT_EQ(collect_results(word_count().reducer<Max>(), make_memory_options("a a a")),
            Strings{"a=1"});
}

using Visit = Ordered<std::string_view, int>;

struct Visits : Mapper<Visit, int> {
  static void map(Line line, Context& context) {
    const int time = std::stoi(std::string(line.substr(line.find(' '))));
    context.write({line.substr(0, line.find(' ')), time}, 1);
  }
};

/// Writes how many values a group has, or -1 if they were out of order.
struct CountInOrder : Reducer<Visit, int> {
  static void reduce(std::string_view group, Values& ones, Context& context) {
    int count = 0;
    int last = INT32_MIN;
    for (const int one : ones) {
      if (std::exchange(last, ones.order()) > ones.order()) return context.write(group, -1);
      count += one;
    }
    context.write(group, count);
  }
};

TEST(Job, SecondarySortKeepsEachGroupWholeAndOrdered) {
  std::mt19937 rng(6);
  const Strings groups = {
      "", "a", "ab", {"a\0", 2}, std::string(200, 'g') + "1", std::string(200, 'g') + "2"};
  std::map<std::string, int> counts;
  std::string text;
  for (int i = 0; i < 150'000; ++i) {
    const std::string& group = groups[rng() % groups.size()];
    text += str_format("{} {}\n", group, static_cast<int>(rng() % 200'000) - 100'000);
    ++counts[group];
  }
  Strings expected;
  for (const auto& [group, count] : counts) expected.push_back(str_format("{}={}", group, count));
  EXPECT_EQ(collect_results(job<Visits>().reducer<CountInOrder>(), make_memory_options(text)),
            expected);
  EXPECT_EQ(collect_results(job<Visits>().combiner<Sum>().reducer<CountInOrder>(),
                            make_memory_options(text)),
            expected);
  EXPECT_EQ(collect_results(job<Visits>().reducer<Sum>(), make_memory_options(text)), expected);
}

struct SplitAt : Partitioner<std::string_view> {
  void setup(TaskContext& context) { first_of_second = context.config().text("split.at"); }
  unsigned partition(std::string_view key, unsigned /*count*/) const {
    return key < first_of_second ? 0 : 2;
  }

  std::string first_of_second;
};

struct FirstOnly : Reducer<std::string_view, std::uint64_t, std::string, None> {
  void setup(Context& context) { context.write("start", {}); }
  void reduce(std::string_view word, Values& /*unread*/, Context& /*context*/) { seen += word; }
  void cleanup(Context& context) const { context.write(seen, {}); }

  std::string seen;
};

TEST(Job, AReducerWithStateSeesItsWholePartitionBetweenSetupAndCleanup) {
  Options options = make_memory_options("d a c b a d");
  options.settings.set("split.at", "c");
  const auto parted = job<BlockWords>().partitioner<SplitAt>().reducer<FirstOnly>().reducers(3).set(
      "split.at", "b");
  EXPECT_EQ(collect_results(parted, options),
            (Strings{"start=", "ab=", "start=", "=", "start=", "cd="}));
}

struct StopList {
  explicit StopList(const SideFile& file) : words(reference_words(file.bytes)) { ++built; }

  static inline std::atomic<int> built = 0;
  Strings words;
};

struct WithoutStopWords : Mapper<std::string_view, std::uint64_t> {
  void setup(Context& context) {
    stop = &context.side_data<StopList>("stop");
    stopped = context.counter("stopped");
  }

  void map(Line line, Context& context) {
    std::ranges::count(stop->words, std::string(line)) != 0 ? ++stopped : context.write(line, 1);
  }

  const StopList* stop = nullptr;
  Counter stopped;
};

TEST(Job, SideDataIsBuiltOnceAndCountersAreSummed) {
  const TemporaryDirectory directory;
  Options options = make_memory_options("a\nthe\nb\nthe\nof\na\n");
  options.max_split = 2;
  Report report;
  const auto filtered = job<WithoutStopWords>("filter").reducer<Sum>();
  EXPECT_EQ(collect_results(filtered.side_file("stop", directory.write("stop", "the of")), options,
                            &report),
            (Strings{"a=2", "b=1"}));
  EXPECT_EQ(StopList::built, 1);
  EXPECT_EQ(report.counter("stopped"), 3U);
  EXPECT_EQ(report.counter("Map output records"), 3U);
  EXPECT_EQ(report.name, "filter");
  EXPECT_EQ(report.shuffle, "fold");
  EXPECT_TRUE(report.succeeded);
  EXPECT_GT(report.seconds, 0);
}

struct CountOfCounts : Mapper<std::uint64_t, std::uint64_t> {
  static void map(std::string_view /*word*/, std::uint64_t count, Context& context) {
    context.write(count, 1);
  }
};

struct Swap : Mapper<std::uint64_t, std::uint64_t> {
  void map(std::uint64_t key, std::uint64_t value, Context& context) const {
    context.write(value, key);
  }
};

TEST(Job, ThenChainsStages) {
  const Options options = make_memory_options("a a a b c c d");
  const auto histogram = word_count().then(job<CountOfCounts>().reducer<Sum>());
  EXPECT_EQ(collect_results(histogram, options), (Strings{"1=2", "2=1", "3=1"}));
  EXPECT_EQ(collect_results(histogram.then(job<Swap>().reducer<Max>()), options),
            (Strings{"1=3", "2=1"}));
  EXPECT_EQ(collect_results(histogram.then(job<Swap>().map_only()), options),
            (Strings{"2=1", "1=2", "1=3"}));
  EXPECT_EQ(collect_results(job<BlockWords>().map_only().then(job<CountOfCounts>().reducer<Sum>()),
                            options),
            Strings{"1=7"});
  EXPECT_EQ(collect_results(histogram, make_memory_options("")), Strings{});
}

/// Checks its margins against the whole text, and writes how much it was given.
struct Margins : Mapper<None, std::uint64_t> {
  static std::size_t margin() { return 100; }
  static std::size_t cut(std::string_view text) { return text.size(); }

  static void map(Lines text, Context& context) {
    const std::size_t end = text.offset() + text.size();
    EXPECT_GE(text.before().size(), std::min<std::size_t>(text.offset(), margin()));
    EXPECT_GE(text.after().size(), std::min(whole.size() - end, margin()));
    EXPECT_TRUE(whole.substr(0, text.offset()).ends_with(text.before()));
    EXPECT_TRUE(whole.substr(text.offset(), text.size()) == text);
    EXPECT_TRUE(whole.substr(end).starts_with(text.after()));
    EXPECT_EQ(text.reaches_end(), end + text.after().size() == whole.size());
    context.write({}, text.size());
  }

  static inline std::string_view whole;
};

TEST(Job, BlocksComeWithTheMarginsAMapperAsksFor) {
  std::mt19937 rng(7);
  std::string text = random_text(rng, 3000);
  for (int i = 0; i < 200'000; ++i) text += "山";
  text += random_text(rng, 3000);
  Margins::whole = text;
  const std::string marked = "\uFEFF" + text;
  for (const std::uint64_t split : {97, 1000, 300'000, 10'000'000}) {
    Options options = make_memory_options(marked);
    options.max_split = split;
    EXPECT_EQ(collect_results(job<Margins>().reducer<Sum>(), options),
              Strings{str_format("={}", text.size())});
  }
}

}  // namespace
}  // namespace millrace::test

#include <millrace/count.h>

#include <cstdint>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "support/fails_with.h"
#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

using CountedWord = std::tuple<std::string, std::uint64_t, std::uint64_t>;
using CountedWords = std::vector<CountedWord>;

Options make_count_options(std::vector<Input> inputs) {
  Options options;
  options.inputs = std::move(inputs);
  return options;
}

CountedWords collect_counts(const CountOptions& count_options, std::vector<Input> inputs) {
  CountedWords rows;
  count(count_options, make_count_options(std::move(inputs)),
        [&](const CountRow& row) { rows.emplace_back(row.word, row.count, row.document_count); });
  return rows;
}

TEST(Count, GroupedRowsHaveTheirGroup) {
  const std::string group("a\t\0\1", 4);
  std::vector<std::tuple<std::string, std::string, std::uint64_t>> rows;
  count({.group_by_file = true, .top = 1},
        make_count_options({Input::memory("x y y", "b"), Input::memory("x", group)}),
        [&](const CountRow& row) { rows.emplace_back(row.group, row.word, row.count); });
  EXPECT_EQ(rows, (decltype(rows){{group, "x", 1}, {"b", "y", 2}}));
}

TEST(Count, TypedRowsEqualAReferenceCount) {
  const std::vector<std::string> vocabulary{"a", "蓝莓", std::string("\0\1", 2), "\"=,",
                                            std::string(40, 'x')};
  std::mt19937 rng(1);
  std::vector<std::string> texts(6);
  std::map<std::string, std::map<std::size_t, std::uint64_t>> counts_by_document;
  for (int index = 0; index < 40; ++index) {
    const std::string& word = vocabulary[rng() % vocabulary.size()];
    const std::size_t document = rng() % texts.size();
    texts[document] += "\n" + word + " ";
    ++counts_by_document[word][document];
  }
  CountedWords expected;
  for (const auto& [word, counts] : counts_by_document) {
    std::uint64_t total = 0;
    for (const auto& [document, occurrences] : counts) total += occurrences;
    expected.emplace_back(word, total, counts.size());
  }
  std::vector<Input> inputs;
  inputs.reserve(texts.size());
  for (const std::string& text : texts) inputs.push_back(Input::memory(text));
  EXPECT_EQ(collect_counts({.documents = true}, inputs), expected);
}

TEST(Count, RanksTypedRows) {
  const Input input = Input::memory("b c A a c C");
  EXPECT_EQ(collect_counts({.ignore_case = true, .sort = CountOptions::Sort::count}, {input}),
            (CountedWords{{"c", 3, 0}, {"a", 2, 0}, {"b", 1, 0}}));
  EXPECT_EQ(collect_counts({.top = 1}, {input}), (CountedWords{{"c", 2, 0}}));
}

TEST(Count, SummaryIncludesWordsThatTheRowsOmit) {
  const TemporaryDirectory directory;
  Options options = make_count_options({Input::memory("a b a c a b")});
  for (const std::uint64_t min_count : {1, 2}) {
    options.output = directory.path(std::to_string(min_count));
    const CountSummary summary = count({.min_count = min_count}, options);
    EXPECT_EQ(summary.total_count, 6);
    EXPECT_EQ(summary.distinct_count, 3);
    EXPECT_TRUE(summary.report.succeeded);
  }
  EXPECT_EQ(directory.read("2"), (Files{{"_SUCCESS", ""}, {"part-r-00000", "a\t3\nb\t2\n"}}));
}

TEST(Count, ReadsListsFromMemoryInTheirOwnEncodings) {
  ListSource gbk_words = ListSource::from_bytes("\xB5\xC4\n");  // 的
  gbk_words.encoding = "GBK";
  const CountOptions count_options{
      .words = CountOptions::Words::unicode,
      .dictionaries = {ListSource::from_entries({{"云朵面包"}, {"蓝莓酱油", "2000"}})},
      .stop_words = {gbk_words, ListSource::from_entries({{"word"}})}};
  EXPECT_EQ(collect_counts(count_options, {Input::memory("word 云朵面包的蓝莓酱油")}),
            (CountedWords{{"云朵面包", 1, 0}, {"蓝莓酱油", 1, 0}}));
}

TEST(Count, RejectsInvalidOptions) {
  const auto is_rejected = [](const CountOptions& count_options, std::string_view message) {
    return fails_with([&] { collect_counts(count_options, {Input::memory("a")}); }, message);
  };
  EXPECT_TRUE(is_rejected({.words = CountOptions::Words::letters, .delimiter = ","}, "`words`"));
  EXPECT_TRUE(is_rejected({.dictionaries = {"words.txt"}}, "`dictionary` needs"));
  EXPECT_TRUE(is_rejected({.stop_words = {ListSource::from_entries({})}}, "has no entries"));
  EXPECT_TRUE(is_rejected({.ngram = 0}, "`ngram` is 0"));
  EXPECT_TRUE(is_rejected({.sort = CountOptions::Sort::word, .top = 1}, "`top`"));
  EXPECT_TRUE(is_rejected({.report = "report.txt"}, "ends in .html"));
}

TEST(Count, AFailedCheckLeavesNoOutput) {
  const TemporaryDirectory directory;
  Options options = make_count_options({Input::memory("a")});
  options.output = directory.path("out");
  CountOptions count_options{.report = directory.path("report.html")};
  options.pre_commit_check = [](const Report&) { throw std::runtime_error("from the check"); };
  EXPECT_TRUE(fails_with([&] { count(count_options, options); }, "from the check"));
  count_options.on_summary = [](const CountSummary&) { throw std::runtime_error("on_summary"); };
  EXPECT_TRUE(fails_with([&] { count(count_options, options); }, "on_summary"));
  EXPECT_EQ(directory.read(), Files());
}

}  // namespace
}  // namespace millrace::test

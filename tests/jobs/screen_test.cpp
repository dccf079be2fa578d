#include <millrace/screen.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "support/fails_with.h"
#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

using HitCounts = std::map<std::string, std::uint64_t>;

Options make_screen_options(std::vector<Input> inputs) {
  Options options;
  options.inputs = std::move(inputs);
  return options;
}

HitCounts collect_totals(const ScreenOptions& screen_options, const Options& options) {
  HitCounts totals;
  screen(screen_options, options,
         [&](const HitTotalRow& row) { totals.emplace(row.name, row.hit_count); });
  return totals;
}

TEST(Screen, ReportsTypedHitsAndASummary) {
  const ScreenOptions screen_options{
      .terms = {ListSource::from_entries({{"zorp", "spam"}, {"ZORP", "abuse"}, {"蓝莓"}}, "fruit")},
      .loose = true};
  const Options options = make_screen_options(
      {Input::memory("clean", "first"), Input::memory("\x1B Zorp\n吃藍莓", "second")});
  // The position, the document, the term, the category, the match and whether it is loose.
  using Row = std::tuple<std::vector<std::uint64_t>, std::string, std::string, std::string,
                         std::string, bool>;
  std::vector<Row> rows;
  std::vector<std::string> contexts;
  const ScreenSummary summary = screen(screen_options, options, [&](const HitRow& hit) {
    rows.emplace_back(std::vector{hit.file_index, hit.record, hit.line, hit.column}, hit.document,
                      hit.term, hit.category,
                      hit.context.substr(hit.match_begin, hit.match_end - hit.match_begin),
                      hit.is_loose);
    contexts.emplace_back(hit.context);
  });
  EXPECT_EQ(rows, (std::vector<Row>{{{1, 0, 1, 3}, "second", "zorp", "spam,abuse", "Zorp", false},
                                    {{1, 0, 2, 2}, "second", "蓝莓", "fruit", "藍莓", true}}));
  EXPECT_EQ(contexts, (std::vector<std::string>{"\x1B Zorp", "吃藍莓"}));
  EXPECT_EQ(summary.document_count, 2);
  EXPECT_EQ(summary.flagged_document_count, 1);
  EXPECT_EQ(summary.hit_count, 2);
  EXPECT_FALSE(summary.is_clean());
}

TEST(Screen, ReportsTypedVerdictsAndReplacements) {
  ScreenOptions screen_options{.terms = {ListSource::from_entries({{"zorp", "spam", "quen"}})}};
  Options options = make_screen_options({Input::memory("id,text\n1,zorp\n2,blix\n", "a.csv")});
  options.field = "text";
  options.keep_field = "id";
  std::vector<std::string> cells;
  screen(screen_options, options, [&](const HitRow& hit) {
    cells.emplace_back(hit.replacement);
    cells.emplace_back(hit.kept_values.at(0));
  });
  screen_options.by = ScreenOptions::By::verdict;
  screen(screen_options, options, [&](const VerdictRow& row) {
    for (const std::string_view cell : {row.status, row.terms, row.kept_values.at(0)}) {
      cells.emplace_back(cell);
    }
  });
  EXPECT_THAT(cells, testing::ElementsAre("quen", "1", "flagged", "zorp", "1", "clean", "", "2"));
}

TEST(Screen, EntriesAreNotSplitOrTakenForAHeader) {
  const ScreenOptions screen_options{
      .terms = {ListSource::from_entries({{"term", "category"}, {"a,b"}, {"c,d"}})},
      .allow = {ListSource::from_bytes("long term\n")},
      .list_delimiter = ",",
      .by = ScreenOptions::By::term};
  EXPECT_EQ(collect_totals(screen_options,
                           make_screen_options({Input::memory("term; long term; a,b; c")})),
            (HitCounts{{"term", 1}, {"a,b", 1}}));
}

TEST(Screen, CommitsTheReportAndMaskedCopiesWithTypedRows) {
  const TemporaryDirectory directory;
  Options options = make_screen_options({directory.write("a.txt", "a zorp")});
  options.mask = directory.path("masked");
  const ScreenOptions screen_options{.terms = {directory.write("spam.txt", "zorp")},
                                     .by = ScreenOptions::By::category,
                                     .report = directory.path("report.html")};
  EXPECT_EQ(collect_totals(screen_options, options), (HitCounts{{"spam", 1}}));
  EXPECT_EQ(directory.read("masked"), (Files{{"a.txt", "a ****"}}));
  EXPECT_THAT(directory.read().at("report.html"), testing::HasSubstr(R"("match":"zorp")"));
}

TEST(Screen, UnreadInputFailsBeforeTheCallersCheck) {
  const TemporaryDirectory directory;
  directory.write("a.txt", "clean");
  Options options = make_screen_options({directory.path()});
  options.skip_unreadable = true;
  int check_count = 0;
  options.pre_commit_check = [&](const Report&) { ++check_count; };
  const ScreenOptions screen_options{.terms = {ListSource::from_bytes("zorp")}};
  EXPECT_TRUE(screen(screen_options, options, [](const HitRow&) {}).is_clean());
  std::filesystem::create_symlink("nowhere", directory.path("b.txt"));
  EXPECT_THROW(screen(screen_options, options, [](const HitRow&) {}), JobFailed);
  EXPECT_EQ(check_count, 1);
}

TEST(Screen, RejectsInvalidOptions) {
  const Options options = make_screen_options({Input::memory("zorp")});
  const auto is_rejected = [&](const ScreenOptions& screen_options, std::string_view message) {
    return fails_with([&] { screen(screen_options, options, [](const HitRow&) {}); }, message);
  };
  const ListSource terms = ListSource::from_bytes("zorp");
  EXPECT_TRUE(is_rejected({}, "`terms`"));
  EXPECT_TRUE(is_rejected({.terms = {ListSource::from_entries({{"a"}, {"\xFF"}})}}, "entry 2"));
  EXPECT_TRUE(is_rejected({.terms = {ListSource::from_entries({{"a"}, {""}})}}, "memory:2"));
  EXPECT_TRUE(is_rejected({.terms = {terms}, .by = ScreenOptions::By::term}, "HitTotalRow"));
  EXPECT_TRUE(fails_with([&] { collect_totals({.terms = {terms}}, options); }, "HitRow"));
}

}  // namespace
}  // namespace millrace::test

#include "formats/csv/csv.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "support/fails_with.h"
#include "support/simd_targets.h"

namespace millrace::test {
namespace {

using Row = std::vector<std::string>;
using Table = std::vector<std::pair<std::uint64_t, Row>>;

Table read_table(std::string_view text, CsvDialect dialect = {}) {
  Table table;
  for (CsvReader reader(text, dialect, "t.csv"); reader.next();) {
    table.emplace_back(reader.line(), Row());
    for (const CsvCell& cell : reader.cells()) table.back().second.push_back(cell.value());
  }
  return table;
}

TEST(Csv, ReadsQuotesLineBreaksAndEveryLineEnd) {
  EXPECT_EQ(read_table("a,\"b,\"\"c\"\"\r\nd\"\r\n\n,,\n5\" disk, \"e\" ,\rlast"),
            (Table{{1, {"a", "b,\"c\"\r\nd"}}, {5, {"5\" disk", "e", ""}}, {6, {"last"}}}));
}

TEST(Csv, FollowsTheDialect) {
  EXPECT_EQ(read_table("\"a\tb,c\n", {.separator = '\t', .quotes = false}),
            (Table{{1, {"\"a", "b,c"}}}));
  EXPECT_EQ(read_table("a,b;c\n\"\"\n", {.separator = CsvDialect::no_separator}),
            (Table{{1, {"a,b;c"}}, {2, {""}}}));
}

TEST(Csv, NamesTheLineOfABadQuote) {
  EXPECT_TRUE(
      fails_with([] { read_table("a\nb,\"c\nd"); }, "t.csv:2: the quote that opens cell 2"));
  EXPECT_TRUE(fails_with([] { read_table("a\n\"b\nc\"d"); }, "t.csv:3: text follows"));
}

std::string make_random_cell(std::mt19937& random) {
  static constexpr std::array parts{"a",  "词", " ",    ",",
                                    "\"", "\n", "\r\n", "a longer stretch of text"};
  std::string cell = "x";
  for (std::size_t count = random() % 8; count > 0; --count) cell += parts[random() % parts.size()];
  return cell;
}

std::string quote_cell(const std::string& cell) {
  if (cell.find_first_of(",\n") == std::string::npos) return cell;
  std::string out = std::string(cell.size() % 3, ' ') + "\"";
  for (const char byte : cell) out.append(byte == '"' ? 2 : 1, byte);
  return out + "\"";
}

TEST(Csv, ReadsBackRandomTablesAndFindsTheirRowEnds) {
  std::mt19937 random(1);
  Table table;
  std::string text;
  std::set<std::size_t> row_ends{0};
  for (int count = 0; count < 100; ++count) {
    table.emplace_back(std::ranges::count(text, '\n') + 1,
                       Row{make_random_cell(random), make_random_cell(random)});
    const Row& row = table.back().second;
    text += quote_cell(row[0]) + "," + quote_cell(row[1]) + (random() % 2 == 0 ? "\n" : "\r\n");
    row_ends.insert(text.size());
  }
  for_each_simd_target([&] {
    ASSERT_EQ(read_table(text), table);
    for (std::size_t size = 0; size <= text.size(); ++size) {
      ASSERT_EQ(measure_complete_rows(std::string_view(text).substr(0, size), {}),
                *std::prev(row_ends.upper_bound(size)));
    }
  });
}

}  // namespace
}  // namespace millrace::test

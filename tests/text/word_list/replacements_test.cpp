#include <string>
#include <string_view>
#include <utility>

#include <gtest/gtest.h>
#include <millrace/lists.h>
#include <millrace/phrases.h>

#include "support/fails_with.h"

namespace millrace {
namespace {

/// Returns the entries as "text/category/replacement ".
std::string read_replacements(std::string_view bytes, std::string_view path) {
  std::string entries;
  read_list(bytes, path, {}, [&](const ListEntry& entry) {
    entries.append(entry.text).append("/").append(entry.category).append("/");
    entries.append(entry.replacement).append(" ");
  });
  return entries;
}

TEST(Replacements, AreReadFromEveryLayoutWithAHeader) {
  for (const auto& [bytes, path] : {
           std::pair{"Term,REPLACEMENT\r\nzorp, blix\r\n蓝莓,\r\n", "list.csv"},
           {"Our list;\n建議替換;敏感词\n\"blix\";zorp\n;蓝莓\n", "list.csv"},
           {"词\t替换\n1. zorp\tblix\n2. 蓝莓\n", "list.txt"},
           {"| term | replacement |\n|---|---|\n| zorp | blix |\n| 蓝莓 | |\n", "list.md"},
           {"term=replacement\nzorp=blix\n蓝莓\n", "list.txt"},
           {R"([{"替换": "blix", "term": "zorp"}, {"term": "蓝莓", "替换": null}])", "list.json"},
       }) {
    EXPECT_EQ(read_replacements(bytes, path), "zorp//blix 蓝莓// ") << bytes;
  }
  EXPECT_EQ(read_replacements("term,replacement,category\nzorp,blix,spam\n", "list.csv"),
            "zorp/spam/blix ");
}

TEST(Replacements, AreNeverTakenForTermsOrCategories) {
  EXPECT_TRUE(
      test::fails_with([] { read_replacements("错误写法,建议替换\nzorp,blix\n", "list.csv"); },
                       "no column is named \"term\""));
  EXPECT_TRUE(test::fails_with(
      [] { read_replacements(R"({"terms": ["zorp"], "replacements": ["blix"]})", "list.json"); },
      "not the replacement of one element"));
}

TEST(Replacements, MustAgreeForOneTerm) {
  Phrases::Builder builder;
  builder.add("quen");
  builder.add("zorp");
  builder.add("ZORP", {}, "blix");
  builder.add("Zorp", {}, "Blix");
  builder.add("zorp");
  EXPECT_TRUE(test::fails_with([&] { builder.add("zorp", {}, "quen"); }, "'blix' and 'quen'"));
  const Phrases phrases = std::move(builder).build();
  EXPECT_TRUE(phrases.has_replacements());
  EXPECT_EQ(phrases.replacement(0), "");
  EXPECT_EQ(phrases.replacement(1), "blix");
  EXPECT_FALSE(Phrases::Builder().build().has_replacements());
}

}  // namespace
}  // namespace millrace

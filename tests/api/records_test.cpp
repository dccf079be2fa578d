#include <string>
#include <string_view>

#include <gtest/gtest.h>
#include <millrace/job.h>

#include "support/jobs.h"

namespace millrace::test {
namespace {

/// Writes each document's text, and its kept values with a bar after each.
struct KeptValuesMapper : Mapper<std::string, std::string> {
  static void map(Lines text, Context& context) {
    std::string values;
    for (const std::string_view value : text.document().kept_values) values.append(value) += '|';
    context.write(std::string(text), values);
  }
};

Options make_record_options(const Input& input, FieldList keep_field) {
  Options options;
  options.inputs = {input};
  if (!input.query) options.field = "text";
  options.keep_field = std::move(keep_field);
  return options;
}

Strings read_kept_values(const Input& input, FieldList keep_field) {
  return collect_results(job<KeptValuesMapper>("kept"),
                         make_record_options(input, std::move(keep_field)));
}

TEST(KeptValues, OfJsonAreAsWritten) {
  const std::string_view json = R"({"text":"x","a":-12,"b":{"c":"\u84dd"},"d":[1.10,null,"e"]}
{"text":"y","a":-0,"b":{"c":null},"d":[true]}
{"text":"z"})";
  EXPECT_EQ(read_kept_values(Input::memory(json, "a.jsonl"), {"b.c", "a", "d.*", "text"}),
            (Strings{"x=蓝|-12|1.10, e|x|", "y=|-0|true|y|", "z=|||z|"}));
}

TEST(KeptValues, OfCsvAreUnescapedOnce) {
  const std::string_view csv = "a,text\n\"1\"\"\"\"\",\"x\"\"\"\"\"\n,y\n";
  EXPECT_EQ(read_kept_values(Input::memory(csv, "a.csv"), {"text", "A", "a"}),
            (Strings{R"(x""=x""|1""|1""|)", "y=y|||"}));
}

TEST(KeptValues, OfAQueryLeaveTheTextColumn) {
  const TemporaryDirectory directory;
  const Input query = Input::database("sqlite:" + directory.write("empty.db", ""),
                                      "SELECT 7 AS a, 'x' AS body, NULL AS b");
  EXPECT_EQ(read_kept_values(query, {"b", "a"}), Strings{"x=|7|"});
}

TEST(KeptValues, MustExistInSomeRecord) {
  for (const Input& input :
       {Input::memory(R"({"text":"x"})", "a.jsonl"), Input::memory("text\nx\n", "a.csv")}) {
    const std::string message =
        get_failure_message(word_count(), make_record_options(input, "titel"));
    EXPECT_TRUE(message.contains("\"titel\" (`keep_field` or `group_by`)")) << message;
  }
}

struct FlaggingMapper : Mapper<std::string_view, None> {
  static void map(Line line, Context& context) {
    if (line == "zorp") context.flag_document();
  }
};

struct LateFlaggingMapper : FlaggingMapper {
  static void cleanup(Context& context) { context.flag_document(); }
};

TEST(FlagDocument, DividesTheInputOfAnyJob) {
  const TemporaryDirectory directory;
  Options options;
  options.inputs = {Input::memory(R"(["a", "b\nzorp\nc", "d"])", "a.json"),
                    Input::memory("a\nzorp\nb", "b.txt"), Input::memory("a", "c.txt")};
  options.write_clean = directory.path("clean");
  options.write_flagged = directory.path("flagged");
  options.output = directory.path("results");
  EXPECT_TRUE(get_failure_message(job<LateFlaggingMapper>("late"), options).contains("in map()"));
  run(job<FlaggingMapper>("flag"), options);
  EXPECT_EQ(directory.read("clean"), (Files{{"a.json", R"(["a", "d"])"}, {"c.txt", "a"}}));
  EXPECT_EQ(directory.read("flagged"),
            (Files{{"a.json", R"([ "b\nzorp\nc"])"}, {"b.txt", "a\nzorp\nb"}}));
}

}  // namespace
}  // namespace millrace::test

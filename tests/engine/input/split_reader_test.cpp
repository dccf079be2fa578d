#include "engine/input/split_reader.h"

#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>
#include <millrace/job.h>

#include "engine/input/listing.h"
#include "support/fails_with.h"
#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

/// Lists and reads `options.inputs`. Calls `modify_input` once `block_count` blocks have been read.
std::string read_while_modifying(const Options& options, std::size_t block_count,
                                 const std::function<void()>& modify_input) {
  const Listing listing = list_inputs(local_file_system(), options);
  const InputSetup setup(local_file_system(), options);
  std::string text;
  if (block_count == 0) modify_input();
  for (const Split& split : plan_splits(listing.files, options, true)) {
    SplitReader reader(setup, split, {});
    for (Block block; reader.read_block(block, {.max_record_size = mib}, {});) {
      text += block.body();
      if (--block_count == 0) modify_input();
    }
  }
  return text;
}

/// Lists 100 small files, overwrites one with `contents`, and reads them all.
std::string read_after_overwrite(std::string_view contents) {
  const TemporaryDirectory directory;
  for (int index = 100; index < 200; ++index) {
    directory.write(std::to_string(index), std::string(3000, 'a'));
  }
  Options options;
  options.inputs = {directory.path()};
  return read_while_modifying(options, 0, [&] { directory.write("150", contents); });
}

TEST(SplitReader, ReadsAllOfASmallFileThatGrew) {
  const std::string grown(9000, 'b');
  EXPECT_TRUE(read_after_overwrite(grown) ==
              std::string(50 * 3000UL, 'a') + grown + std::string(49 * 3000UL, 'a'));
}

TEST(SplitReader, RejectsASmallFileThatShrank) {
  EXPECT_TRUE(fails_with([] { read_after_overwrite("b"); }, "150 shrank"));
}

class ModifiedInput : public testing::Test {
 protected:
  ModifiedInput() {
    directory.write("input", old_text);
    // Timestamps are coarse, so a rewrite within this test might not change the current one.
    std::filesystem::last_write_time(path, {});
    options.inputs = {path};
  }

  std::string read(const std::function<void()>& modify_input) const {
    return read_while_modifying(options, 1, modify_input);
  }

  void replace_by_rename() const {
    directory.write("new", std::string(mib, '\r'));
    std::filesystem::rename(directory.path("new"), path);
  }

  TemporaryDirectory directory;
  std::string path = directory.path("input");
  std::string old_text = std::string(mib, '\n');
  Options options;
};

TEST_F(ModifiedInput, OneRangeKeepsTheVersionThatItOpened) {
  EXPECT_TRUE(read([&] { replace_by_rename(); }) == old_text);
}

TEST_F(ModifiedInput, ALaterRangeRejectsAReplacement) {
  options.max_split = 100 * kib;
  EXPECT_TRUE(fails_with([&] { read([&] { replace_by_rename(); }); }, "input changed"));
}

TEST_F(ModifiedInput, ARewriteOfTheSameSizeIsRejected) {
  EXPECT_TRUE(fails_with([&] { read([&] { directory.write("input", std::string(mib, '\r')); }); },
                         "input changed"));
}

TEST_F(ModifiedInput, ALargerRewriteIsNotAnAppend) {
  options.max_split = 100 * kib;
  EXPECT_TRUE(
      fails_with([&] { read([&] { directory.write("input", std::string(2 * mib, '\r')); }); },
                 "input changed"));
}

TEST_F(ModifiedInput, AnAppendIsRead) {
  options.max_split = 100 * kib;
  EXPECT_TRUE(read([&] { std::ofstream(path, std::ios::app) << "a\n"; }) == old_text + "a\n");
}

TEST_F(ModifiedInput, TheSecondReadForMaskingRejectsAnyChange) {
  directory.write("input", "a\n");
  const Listing listing = list_inputs(local_file_system(), options);
  std::ofstream(path, std::ios::app) << "b\n";
  const InputSetup setup(local_file_system(), options);
  EXPECT_TRUE(fails_with([&] { TextStream(setup, {listing.files.data()}, TextMode::aligned, {}); },
                         "input changed"));
}

struct RawLineMapper : Mapper<std::string_view, std::uint64_t> {
  static constexpr bool raw_bytes = true;

  static void map(Line line, Context& context) { context.write(line, line.offset()); }
};

TEST(RawBytes, ReachTheMapperUnchecked) {
  for (const std::string first_line : {"\xFF\xFE\x80", "%PDF-1.4", "PK\x03\x04"}) {
    const TemporaryDirectory directory;
    const std::string bytes = first_line + "\n\xC0\n";
    Options options;
    options.inputs = {Input::memory(bytes)};
    options.output = directory.path("out");
    options.reducers = 0;
    run(job<RawLineMapper>(), options);
    EXPECT_EQ(directory.read("out").at("part-m-00000"),
              first_line + "\t0\n\xC0\t" + std::to_string(first_line.size() + 1) + "\n");
  }
}

TEST(FieldList, IsAssignedOneNameOrSeveral) {
  using Names = std::vector<std::string>;
  InputOptions options;
  EXPECT_EQ(options.field = "text", Names{"text"});
  EXPECT_EQ(options.field = std::string("text"), Names{"text"});
  EXPECT_EQ(options.field = Names{"title"}, Names{"title"});
  options.field = {"title", "text"};
  EXPECT_EQ(options.field, (Names{"title", "text"}));
  EXPECT_EQ(options.field = "", Names{});
}

}  // namespace
}  // namespace millrace::test

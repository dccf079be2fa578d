#include "io/output_transaction.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "support/fails_with.h"
#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

class OutputTransactionTest : public testing::Test {
 protected:
  StagedOutput& add_replaced_file(const std::string& name) {
    const std::string path = directory_.path(name);
    return transaction_->add_file(path, local_file_system().get_status(path));
  }

  TemporaryDirectory directory_;
  std::stop_source stop_;
  std::optional<OutputTransaction> transaction_{std::in_place, local_file_system(),
                                                stop_.get_token()};
};

TEST_F(OutputTransactionTest, AFailedLastStepRestoresAReplacedFile) {
  directory_.write("page", "old");
  transaction_->add_directory(directory_.path("parent/out")).create("a/b")->close();
  add_replaced_file("page").write("new");
  const auto last_step = [] { throw Error(Error::Kind::output, "no cluster"); };
  EXPECT_TRUE(fails_with([&] { transaction_->commit(last_step); }, "no cluster"));
  transaction_.reset();
  EXPECT_EQ(directory_.read(), (Files{{"page", "old"}}));
}

TEST_F(OutputTransactionTest, AStopRequestRemovesEverythingBeforeItReturns) {
  StagedOutput& output = transaction_->add_directory(directory_.path("out"));
  add_replaced_file("page").write("new");
  stop_.request_stop();
  EXPECT_EQ(directory_.read(), Files{});
  EXPECT_TRUE(fails_with([&] { output.create("late"); }, "interrupted"));
}

TEST_F(OutputTransactionTest, AReplacedFileKeepsItsMode) {
  using std::filesystem::perms;
  const perms mode = perms::owner_read | perms::owner_write | perms::group_write;
  std::filesystem::permissions(directory_.write("page", "old"), mode);
  add_replaced_file("page").write("new");
  transaction_->commit();
  transaction_.reset();
  EXPECT_EQ(directory_.read(), (Files{{"page", "new"}}));
  EXPECT_EQ(std::filesystem::status(directory_.path("page")).permissions(), mode);
}

TEST_F(OutputTransactionTest, AFileThatAppearsDuringTheRunIsNotReplaced) {
  directory_.write("page", "old");
  add_replaced_file("page").write("new");
  std::filesystem::rename(directory_.write("upload", "a user's page"), directory_.path("page"));
  EXPECT_TRUE(fails_with([&] { transaction_->commit(); }, "already exists"));
  transaction_.reset();
  EXPECT_EQ(directory_.read(), (Files{{"page", "a user's page"}}));
}

TEST_F(OutputTransactionTest, OutputsMayNotOverlap) {
  transaction_->add_directory(directory_.path("out"));
  EXPECT_TRUE(fails_with([&] { add_replaced_file("out/page"); }, "overlap"));
}

}  // namespace
}  // namespace millrace::test

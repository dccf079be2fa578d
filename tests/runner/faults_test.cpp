// Injects a fault at each file operation of a job. Every run must end with all of its outputs
// correct, or with an error and none of them, after which a second run must succeed.

#include <gmock/gmock.h>

#include <millrace/phrases.h>

#include "base/messages.h"
#include "engine/task/side_output.h"
#include "runner/faulty_file_system.h"
#include "runner/run.h"
#include "support/jobs.h"

namespace millrace::test {
namespace {

using Fault = FaultyFileSystem::Fault;

/// Reserves most of the budget, so that a small input is enough to spill.
struct SpillingMapper : BlockWords {
  static void setup(Context& context) { context.reserve_memory("the test", 18 << 20); }
};

/// These two catch every exception, as jobs do that skip bad records.
struct ExceptionSwallowingMapper : SpillingMapper {
  static void map(Lines text, Context& context) {
    try {
      BlockWords::map(text, context);
    } catch (const std::exception&) {
      ++context.counter("Bad blocks");
    }
  }
};

struct ExceptionSwallowingReducer : Reducer<std::string_view, std::uint64_t> {
  static void reduce(std::string_view word, Values& counts, Context& context) {
    try {
      std::uint64_t sum = 0;
      for (const std::uint64_t count : counts) sum += count;
      context.write(word, sum);
    } catch (const std::exception&) {
      ++context.counter("Bad keys");
    }
  }
};

const Phrases& get_masked_phrases(TaskContext& context) {
  return context.side_data<Phrases>("phrases", [] {
    Phrases::Builder builder;
    builder.add("zorp");
    return std::move(builder).build();
  });
}

/// Replaces the file "summary" beside the output directory, as a report does.
class SummaryFile final : public SideOutput {
 public:
  static std::unique_ptr<SideOutput> open(const SideOutputContext& context) {
    const std::string path =
        std::filesystem::path(context.options.output).replace_filename("summary");
    return std::make_unique<SummaryFile>(
        context.transaction.add_file(path, context.files.get_status(path)));
  }

  explicit SummaryFile(StagedOutput& file) : file_(file) {}
  void write(const Report& /*report*/) override { file_.write("new"); }

 private:
  StagedOutput& file_;
};

class Faults : public testing::Test {
 protected:
  void write_inputs(std::size_t word_count, unsigned reducer_count = 2) {
    reducer_count_ = reducer_count;
    std::mt19937 rng(8);
    Strings texts{"zorp\n", ""};
    for (std::size_t i = 0; i < word_count; ++i) texts[i % 2] += str_format("{:x<200}\n", rng());
    inputs_.write("a", texts[0]);
    inputs_.write("b", texts[1]);
    expected_parts_ = reference_count(texts, reducer_count);
    expected_copies_ = {{"a", "****" + texts[0].substr(4)}, {"b", texts[1]}};
  }

  void add_side_outputs() {
    job_ = word_count().masking(get_masked_phrases).spec();
    job_.side_outputs.emplace_back(&SummaryFile::open);
    initial_files_ = {{"summary", "old"}};
  }

  /// Runs into `directory`, which is also where it spills. Returns the error message, if any.
  std::string run_job(CommitFileSystem& files, const TemporaryDirectory& directory) {
    Options options;
    options.inputs = {inputs_.path("a"), inputs_.path("[b]")};
    options.output = directory.path("out");
    if (!job_.side_outputs.empty()) options.mask = directory.path("masked");
    options.temp_dir = directory.path();
    options.reducers = reducer_count_;
    options.memory = 32 << 20;
    try {
      spilled_bytes_ = run_on(files, job_, options).counter("Spilled Bytes");
      return "";
    } catch (const JobFailed& failed) {
      return failed.what();
    }
  }

  /// A fault in the clean-up after a commit can leave a lock or a backup, for the next run to
  /// remove.
  void expect_all_outputs(const TemporaryDirectory& directory, bool allows_leftovers) {
    Files files = directory.read();
    std::erase_if(
        files, [&](const auto& file) { return allows_leftovers && is_staging_name(file.first); });
    ASSERT_TRUE(directory.read("out") == expected_parts_);
    if (job_.side_outputs.empty()) {
      ASSERT_EQ(files, (Files{{"out/", ""}}));
    } else {
      ASSERT_EQ(files, (Files{{"masked/", ""}, {"out/", ""}, {"summary", "new"}}));
      ASSERT_TRUE(directory.read("masked") == expected_copies_);
    }
  }

  /// Returns how many runs failed, each with `message`.
  std::size_t inject_fault_at_each_call(Fault fault, const std::string& message) {
    std::size_t failure_count = 0;
    for (std::size_t call_index = 0; !HasFailure(); ++call_index) {
      SCOPED_TRACE(call_index);
      const TemporaryDirectory directory;
      for (const auto& [name, bytes] : initial_files_) directory.write(name, bytes);
      FaultyFileSystem files(fault, call_index);
      const std::string error = run_job(files, directory);
      if (!error.empty()) {
        ++failure_count;
        EXPECT_THAT(error, testing::HasSubstr(message));
        EXPECT_EQ(directory.read(), initial_files_);
        FaultyFileSystem healthy_files(fault, SIZE_MAX);
        EXPECT_EQ(run_job(healthy_files, directory), "");
      }
      expect_all_outputs(directory, error.empty() && files.has_injected_fault());
      if (!files.has_injected_fault()) break;
    }
    return failure_count;
  }

  detail::JobSpec job_ = job<SpillingMapper>().reducer<Sum>().spec();
  TemporaryDirectory inputs_;
  unsigned reducer_count_ = 0;
  Files initial_files_;
  Files expected_parts_;
  Files expected_copies_;
  std::uint64_t spilled_bytes_ = 0;
};

TEST_F(Faults, AFailedOperationLeavesNoOutput) {
  write_inputs(8000);
  EXPECT_GT(inject_fault_at_each_call(Fault::fail_once, "injected fault"), 40U);
  EXPECT_GT(spilled_bytes_, 0U);
}

TEST_F(Faults, PartsAndSideOutputsCommitTogether) {
  write_inputs(20);
  add_side_outputs();
  EXPECT_GT(inject_fault_at_each_call(Fault::fail_once, "injected fault"), 60U);
}

TEST_F(Faults, AFailedOperationFailsAJobThatCatchesIt) {
  write_inputs(8000);
  job_ = job<ExceptionSwallowingMapper>()
             .combiner<ExceptionSwallowingReducer>()
             .reducer<ExceptionSwallowingReducer>()
             .spec();
  EXPECT_GT(inject_fault_at_each_call(Fault::fail_once, "injected fault"), 40U);
  EXPECT_GT(spilled_bytes_, 0U);
}

TEST_F(Faults, ACorruptSpillFileIsDetected) {
  write_inputs(8000);
  EXPECT_GT(inject_fault_at_each_call(Fault::corrupt_read, "did not read back as it was written"),
            3U);
}

TEST_F(Faults, ManyPartsSurviveAPowerLossAfterSuccess) {
  write_inputs(500, 100);
  const TemporaryDirectory directory;
  FaultyFileSystem files(Fault::power_loss, SIZE_MAX);
  EXPECT_EQ(run_job(files, directory), "");
  files.lose_unsynced(false);
  expect_all_outputs(directory, false);
}

TEST_F(Faults, PowerLossLeavesTheWholeResultOrNone) {
  write_inputs(20);
  for (const bool renames_survive : {false, true}) {
    bool was_injected = true;
    for (std::size_t call_index = 0; was_injected && !HasFailure(); ++call_index) {
      SCOPED_TRACE(call_index);
      const TemporaryDirectory directory;
      FaultyFileSystem files(Fault::power_loss, call_index);
      const bool succeeded = run_job(files, directory).empty();
      files.lose_unsynced(renames_survive);
      const bool needs_rerun = !succeeded && !directory.read().contains("out/");
      if (needs_rerun) {
        EXPECT_EQ(run_job(local_file_system(), directory), "");
      }
      was_injected = files.has_injected_fault();
      expect_all_outputs(directory, was_injected && !needs_rerun);
    }
  }
}

}  // namespace
}  // namespace millrace::test

#include <optional>
#include <string>
#include <vector>

#include <millrace/job.h>

#include "base/messages.h"
#include "base/workers.h"
#include "engine/task/side_output.h"
#include "engine/task/task.h"
#include "jobs/copies/copy_plan.h"
#include "jobs/mask/masker.h"

namespace millrace {
namespace {

using GetPhrases = const Phrases& (*)(TaskContext&);

/// The directory that `Options::mask` names. The inputs are read a second time, so that no hits
/// have to be stored.
class MaskedCopies final : public SideOutput {
 public:
  MaskedCopies(JobState& job, OutputTransaction& transaction, GetPhrases get_phrases)
      : job_(job), directory_(transaction, job.options.mask), get_phrases_(get_phrases) {}

  void check_inputs(std::span<const InputFile> inputs) override {
    for (const InputFile& input : inputs) {
      if (input.kind != InputFile::Kind::regular) {
        fail(Error::Kind::usage, "`mask` copies files, and {} is not one; save it to a file first",
             input.path);
      }
      if (input.get_format().editing == InputFormat::Editing::unsupported) {
        fail(Error::Kind::usage,
             "`mask` cannot rewrite {}, which is read as {}; screen it in a separate run without "
             "`mask`",
             input.path, input.get_format().name);
      }
      if (input.get_format().editing == InputFormat::Editing::container &&
          input.get_compression() != nullptr) {
        fail(Error::Kind::usage, "`mask` cannot rewrite {}; decompress it first", input.path);
      }
    }
    plan_ = plan_copies(job_, inputs);
    directory_.set_base_directory(plan_.base_directory);
  }

  void write(const Report& report) override;

 private:
  JobState& job_;
  CopyDirectory directory_;
  GetPhrases get_phrases_;
  CopyPlan plan_;
};

void MaskedCopies::write(const Report& /*report*/) {
  Task task(job_);
  TaskContext context(task);
  const Phrases& phrases = get_phrases_(context);

  const unsigned decompressor_count = job_.input.decompressor_count();
  Workers workers(decompressor_count != 0 ? decompressor_count : job_.budget.threads(),
                  job_.options.stop, [] {});
  std::vector<std::optional<Masker>> maskers(workers.count());
  workers.for_each(plan_.copies.size(), [&](std::size_t index, unsigned worker) {
    std::optional<Masker>& masker = maskers[worker];
    if (!masker)
      masker.emplace(job_.input, phrases, job_.budget.record_limit(), job_.options.replace);
    const PlannedCopy& copy = plan_.copies[index];
    masker->write_copy(*copy.original, directory_.create(copy), workers.stop_token());
  });
}

}  // namespace

detail::SideOutputFactory detail::make_masked_copies(GetPhrases phrases) {
  return [phrases](const SideOutputContext& context) -> std::unique_ptr<SideOutput> {
    if (context.options.mask.empty()) return nullptr;
    if (context.job == nullptr) {
      fail(Error::Kind::usage,
           "`mask` copies files on one machine; fetch them there and run locally");
    }
    return std::make_unique<MaskedCopies>(*context.job, context.transaction, phrases);
  };
}

}  // namespace millrace

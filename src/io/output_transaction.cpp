#include "io/output_transaction.h"

#include <exception>

#include "base/messages.h"
#include "base/workers.h"

namespace millrace {
namespace {

/// For clean-up. The first failure is the one to report, and the next run removes any leftover.
void ignore_errors(const std::function<void()>& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace

OutputTransaction::OutputTransaction(CommitFileSystem& files, const std::stop_token& stop)
    : files_(files), stop_(stop), abort_on_stop_(stop, [this] { release_outputs(); }) {}

StagedOutput& OutputTransaction::add_directory(const std::string& path) {
  const std::lock_guard guard(mutex_);
  StagedOutput& output = add_output(path);
  output.stage_directory();
  return output;
}

StagedOutput& OutputTransaction::add_file(const std::string& path,
                                          const std::optional<FileStatus>& replaced) {
  const std::lock_guard guard(mutex_);
  StagedOutput& output = add_output(path);
  output.stage_file(replaced);
  return output;
}

StagedOutput& OutputTransaction::add_output(const std::string& path) {
  check_stop(stop_);
  StagedOutput& added = outputs_.emplace_back(files_, path, mutex_, stop_);
  const std::string added_prefix = added.target_ + "/";
  for (const StagedOutput& other : outputs_) {
    const std::string other_prefix = other.target_ + "/";
    if (&other != &added &&
        (added_prefix.starts_with(other_prefix) || other_prefix.starts_with(added_prefix))) {
      fail(Error::Kind::usage,
           "the outputs {} and {} overlap; choose paths with neither inside the other",
           other.display_name_, path);
    }
  }
  return added;
}

std::vector<std::string> OutputTransaction::get_paths() const {
  std::vector<std::string> paths;
  for (const StagedOutput& output : outputs_) paths.push_back(output.target_);
  return paths;
}

// Syncing waits until the end because a synced file is slow to remove. It runs without the mutex,
// so that a stop request need not wait for it.
void OutputTransaction::sync() {
  for (StagedOutput& output : outputs_) output.sync();
}

void OutputTransaction::commit(const std::function<void()>& last_step) {
  const std::lock_guard guard(mutex_);
  try {
    for (StagedOutput& output : outputs_) {
      check_stop(stop_);
      output.publish();
    }
    check_stop(stop_);
    if (last_step) last_step();
  } catch (...) {
    for (StagedOutput& output : outputs_) ignore_errors([&] { output.roll_back(); });
    throw;
  }
}

void OutputTransaction::release_outputs() noexcept {
  const std::lock_guard guard(mutex_);
  // In reverse, since a later output may be inside a parent directory that an earlier one created.
  for (auto output = outputs_.rbegin(); output != outputs_.rend(); ++output) {
    ignore_errors([&] { output->release(); });
  }
}

}  // namespace millrace

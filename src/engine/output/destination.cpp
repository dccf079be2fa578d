#include "engine/output/destination.h"

#include <map>
#include <mutex>
#include <utility>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "engine/output/part_file.h"

namespace millrace {
namespace {

class PartFiles : public Destination {
 public:
  PartFiles(CreateFile create, const detail::JobSpec& job, const OutputOptions& options)
      : create_(std::move(create)),
        prefix_(options.part_name + (job.stages.back().reducer ? "-r-" : "-m-")),
        header_(job.header),
        compression_(options.compression.empty()
                         ? nullptr
                         : &Compression::from_name(options.compression, "`compress`")) {}

  bool has_separate_parts() const override { return true; }
  void prepare(Buffer& chunk) const override { PartFile::prepare(compression_, chunk); }
  void write(std::size_t part, std::string_view bytes) override {
    get_part_file(part).write(bytes);
  }

  void end_part(std::size_t part) override {
    get_part_file(part).finish();
    const std::lock_guard lock(mutex_);
    open_parts_.erase(part);
  }

 private:
  PartFile& get_part_file(std::size_t part) {
    const std::lock_guard lock(mutex_);
    if (const auto open = open_parts_.find(part); open != open_parts_.end()) return open->second;
    auto file = create_(str_format("{}{:05}{}", prefix_, part,
                                   compression_ != nullptr ? compression_->suffix : ""));
    return open_parts_.try_emplace(part, std::move(file), compression_, header_).first->second;
  }

  CreateFile create_;
  std::string prefix_;
  std::string header_;
  const Compression* compression_;

  std::mutex mutex_;
  std::map<std::size_t, PartFile> open_parts_;
};

class OutputDirectory final : public PartFiles {
 public:
  OutputDirectory(StagedOutput& directory, const detail::JobSpec& job, const OutputOptions& options)
      : PartFiles([&directory](const std::string& name) { return directory.create(name); }, job,
                  options),
        directory_(directory),
        mark_success_(options.mark_success) {}

  void finish() override {
    if (mark_success_) directory_.create("_SUCCESS")->close();
  }

 private:
  StagedOutput& directory_;
  bool mark_success_;
};

/// A destination that passes results on immediately.
class Stream : public Destination {
 public:
  explicit Stream(const ExecutionOptions& options) : on_output_(options.on_output) {}

 protected:
  void notify_output_start() {
    if (on_output_) std::exchange(on_output_, nullptr)();
  }

 private:
  std::function<void()> on_output_;
};

class StandardOutput final : public Stream {
 public:
  StandardOutput(FileSystem& files, const detail::JobSpec& job, const Options& options)
      : Stream(options),
        file_(files.open_standard_output()),
        header_(job.header),
        escapes_(options.escape_controls) {}

  void write(std::size_t /*part*/, std::string_view bytes) override {
    start();
    escapes_ ? file_->write(escape_control_characters(bytes, "\t\n")) : file_->write(bytes);
  }

  void finish() override { start(); }

 private:
  /// The header is deferred until the first result, so that a job that fails earlier prints
  /// nothing.
  void start() {
    notify_output_start();
    if (!header_.empty()) file_->write(std::exchange(header_, {}));
  }

  std::unique_ptr<File> file_;
  std::string header_;
  bool escapes_;
};

class Callback final : public Stream {
 public:
  Callback(std::function<void(std::string_view)> on_pairs, const ExecutionOptions& options)
      : Stream(options), on_pairs_(std::move(on_pairs)) {}

  detail::Sink::Form form() const override { return detail::Sink::Form::pairs; }

  void write(std::size_t /*part*/, std::string_view pairs) override {
    notify_output_start();
    try {
      on_pairs_(pairs);
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      fail(Error::Kind::output, "the callback for results failed: {}", error.what());
    }
  }

  void finish() override { notify_output_start(); }

 private:
  std::function<void(std::string_view)> on_pairs_;
};

}  // namespace

std::unique_ptr<Destination> open_output_directory(OutputTransaction& transaction,
                                                   const detail::JobSpec& job,
                                                   const OutputOptions& options) {
  return std::make_unique<OutputDirectory>(transaction.add_directory(options.output), job, options);
}

std::unique_ptr<Destination> open_standard_output(FileSystem& files, const detail::JobSpec& job,
                                                  const Options& options) {
  return std::make_unique<StandardOutput>(files, job, options);
}

std::unique_ptr<Destination> open_part_files(CreateFile create, const detail::JobSpec& job,
                                             const OutputOptions& options) {
  return std::make_unique<PartFiles>(std::move(create), job, options);
}

std::unique_ptr<Destination> open_pair_destination(std::function<void(std::string_view)> on_pairs,
                                                   const ExecutionOptions& options) {
  return std::make_unique<Callback>(std::move(on_pairs), options);
}

}  // namespace millrace

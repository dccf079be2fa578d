#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "base/workers.h"
#include "engine/input/skip_policy.h"
#include "engine/task/side_output.h"
#include "jobs/filter/filter_state.h"

namespace millrace {
namespace {

constexpr std::size_t copy_chunk_size = 256 * kib;

bool has_skipped_members(const Report& report) {
  return std::ranges::any_of(
      std::array{SkipReason::hidden, SkipReason::excluded, SkipReason::not_included},
      [&](SkipReason reason) { return report.counter(get_skipped_members_counter(reason)) != 0; });
}

/// `records` must be sorted. The items that one XML entity expands to have the same range.
bool has_overlapping_ranges(std::span<const MappedRecord> records) {
  const auto overlaps_next = [](const MappedRecord& record, const MappedRecord& next) {
    return record.range.end > next.range.begin;
  };
  return std::ranges::adjacent_find(records, overlaps_next) != records.end();
}

/// The directories that `Options::write_clean` and `write_flagged` name.
class FilteredCopies final : public SideOutput {
 public:
  FilteredCopies(JobState& job, OutputTransaction& transaction) : job_(job) {
    if (!job.options.write_clean.empty()) {
      directories_[0] = &clean_.emplace(transaction, job.options.write_clean);
    }
    if (!job.options.write_flagged.empty()) {
      directories_[1] = &flagged_.emplace(transaction, job.options.write_flagged);
    }
  }

  void check_inputs(std::span<const InputFile> inputs) override {
    plan_ = plan_copies(job_, inputs);
    if (plan_.copies.size() < inputs.size() && job_.spec.stages.front().mappers.size() > 1) {
      fail(Error::Kind::usage,
           "a file is an input of two mappers, but `write_clean` and `write_flagged` copy it once; "
           "give it to one");
    }
    for (CopyDirectory* directory : directories_) {
      if (directory != nullptr) directory->set_base_directory(plan_.base_directory);
    }
    state_.emplace(job_, directories_, inputs, plan_);
    job_.make_document_router = [this] { return state_->make_router(); };
  }

  void write(const Report& report) override {
    const bool may_be_unread = has_skipped_members(report);
    const unsigned decompressor_count = job_.input.decompressor_count();
    Workers workers(decompressor_count != 0 ? decompressor_count : job_.budget.threads(),
                    job_.options.stop, [] {});
    std::vector<Buffer> buffers(workers.count());
    workers.for_each(plan_.copies.size(), [&](std::size_t index, unsigned worker) {
      FilterState::Outcome& outcome = state_->get_outcome(index);
      if (outcome.is_streamed) return;
      const PlannedCopy& copy = plan_.copies[index];
      const std::span<MappedRecord> records = outcome.records;
      std::ranges::sort(records, {}, [](const MappedRecord& record) { return record.range.begin; });
      const bool is_flagged =
          outcome.is_flagged || std::ranges::any_of(records, &MappedRecord::is_flagged);
      if (is_flagged && !outcome.is_flagged && !has_overlapping_ranges(records)) {
        copy_records(copy, records, buffers[worker], workers.stop_token());
      } else if (CopyDirectory* const directory = directories_.at(is_flagged ? 1 : 0)) {
        if (may_be_unread && !is_flagged && copy.original->is_archive()) {
          fail(Error::Kind::input,
               "`write_clean` copies {} whole, but members of an archive were skipped and so not "
               "read; unpack the archives first",
               copy.original->path);
        }
        copy_whole_file(copy, *directory, buffers[worker], workers.stop_token());
      }
    });
  }

 private:
  /// Fails if the file has changed since it was listed, and so may have text that was not mapped.
  std::unique_ptr<ByteStream> open_again(const InputFile& file, const std::stop_token& stop) const {
    if (const auto name = get_pipe_name(file)) return stream_pipe(job_.pipes.open(*name), stop);
    if (file.kind == InputFile::Kind::memory) return stream_memory(file.get_memory());
    return job_.input.version_checker.open_stream(job_.files.open(file.path), {&file}, 0,
                                                  VersionChecker::AllowAppend::no);
  }

  void copy_whole_file(const PlannedCopy& copy, CopyDirectory& directory, Buffer& buffer,
                       const std::stop_token& stop) const {
    const auto original = open_again(*copy.original, stop);
    const auto file = directory.create(copy);
    for (bool has_more = true; has_more; check_stop(stop)) {
      buffer.clear();
      has_more = original->fill(buffer, copy_chunk_size);
      file->write(buffer.view());
    }
    file->close();
  }

  /// `records` must be sorted.
  void copy_records(const PlannedCopy& copy, std::span<const MappedRecord> records, Buffer& text,
                    const std::stop_token& stop) const {
    TextStream original(job_.input, {copy.original}, TextMode::aligned, stop);
    RecordCopies copies(directories_, copy, {original, copy.original->path});
    RecordCopies::Chunks chunks;
    std::uint64_t offset = original.decoder() ? 0 : original.encoding().bom().size();
    for (bool has_more = true; has_more; offset += text.size()) {
      text.clear();
      has_more = original.fill(text, copy_chunk_size);
      // A chunk must end after a whole character, and outside all records.
      while (has_more && static_cast<unsigned char>(text.view().back()) >= 0x80) {
        has_more = original.fill(text, text.size() + 1);
      }
      std::size_t count = 0;
      for (; count < records.size() && records[count].range.begin < offset + text.size(); ++count) {
        if (has_more) has_more = original.fill(text, records[count].range.end - offset);
      }
      if (const auto& decoder = original.decoder()) {
        copies.get_format().check_replacement_count(decoder->get_replacement_count());
      } else if (const std::size_t index = find_invalid_utf8(text.view()); index < text.size()) {
        // The ranges count each replacement character, whose size differs from the original's.
        fail(Error::Kind::input,
             "{}: byte offset {}: invalid UTF-8, so `write_clean` and `write_flagged` cannot "
             "divide its items; repair the file first",
             copy.original->path, offset + index);
      }
      copies.divide(text.view(), offset, records.first(count), chunks);
      copies.write(chunks);
      records = records.subspan(count);
    }
    copies.finish();
  }

  JobState& job_;
  std::optional<CopyDirectory> clean_;
  std::optional<CopyDirectory> flagged_;
  FilterDirectories directories_ = {};
  CopyPlan plan_;
  std::optional<FilterState> state_;
};

}  // namespace

std::unique_ptr<SideOutput> open_filtered_copies(const SideOutputContext& context) {
  const Options& options = context.options;
  if (options.write_clean.empty() && options.write_flagged.empty()) return nullptr;
  const std::string_view option = options.write_clean.empty() ? "`write_flagged`" : "`write_clean`";
  if (context.job == nullptr) {
    fail(Error::Kind::usage, "{} copies files on one machine; fetch them there and run locally",
         option);
  }
  if (std::ranges::any_of(options.inputs,
                          [](const Input& input) { return input.query.has_value(); })) {
    fail(Error::Kind::usage,
         "{} copies files, not the rows of `query`; export them as JSON Lines or CSV first",
         option);
  }
  return std::make_unique<FilteredCopies>(*context.job, context.transaction);
}

}  // namespace millrace

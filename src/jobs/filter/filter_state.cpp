#include "jobs/filter/filter_state.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "base/messages.h"
#include "engine/input/text_stream.h"

namespace millrace {
namespace {

/// Whether the decoded text of `file` is its own, not that of its parts or of a command's output.
bool has_own_text(const InputFile& file) {
  const bool is_preprocessed = is_stored_file(file) && file.kind != InputFile::Kind::regular;
  return !is_preprocessed && !file.get_format().is_binary && &file.get_format() != &archive_format;
}

}  // namespace

class FilterState::Router final : public DocumentRouter {
 public:
  explicit Router(FilterState& state) : state_(state) {}
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  ~Router() override {
    if (streamed_file_) streamed_file_->abort();
  }

  void begin_block(Block& block) override {
    const RecordLayout layout = std::exchange(block.record_layout, {});
    block.record_layout.is_last_block = layout.is_last_block;
    records_.clear();
    copy_index_ = state_.find_copy(block.source.file_index);
    if (!copy_index_) return;
    const PlannedCopy* const copy = &state_.copies_[*copy_index_];
    is_divisible_ = has_own_text(*copy->original);
    if (!is_divisible_ || !layout.is_verbatim) return;

    streamed_file_ = state_.open_streamed_file(*copy_index_);
    if (layout.text) {
      streamed_file_->start(state_.directories_, *copy,
                            {dynamic_cast<const TextStream&>(*layout.text), copy->original->path});
      if (const auto name = get_pipe_name(*copy->original)) state_.job_.pipes.discard(*name);
    }
    position_ = {block.file_offset - block.body_offset, block.file_offset + block.body_size,
                 layout.text != nullptr, layout.is_last_block};
    text_.clear();  // The parser may overwrite the block.
    text_.append(block.bytes.view().substr(0, block.body_offset + block.body_size));
  }

  void add_text(Block& block, bool is_flagged) override {
    const RecordRange range = std::exchange(block.record_layout.range, {});
    if (!copy_index_) return;
    if (is_divisible_ && !range.is_empty()) {
      records_.push_back({range, is_flagged});
    } else if (is_flagged) {
      state_.outcomes_[*copy_index_].is_flagged = true;
    }
  }

  void end_block(const Block& block) override {
    if (!streamed_file_) {
      if (!records_.empty()) state_.store_records(*copy_index_, records_);
      return;
    }
    if (const RecordCopies* const copies = streamed_file_->wait_for_copies()) {
      copies->get_format().check_replacement_count(block.replacement_count);
      copies->divide(text_.view(), position_.begin, records_, chunks_);
      if (streamed_file_->write(position_, chunks_)) state_.close_streamed_file(*copy_index_);
    }
    streamed_file_.reset();
  }

 private:
  FilterState& state_;

  // Of the current block.
  std::optional<std::size_t> copy_index_;  ///< Empty for the second listing of a file.
  bool is_divisible_ = false;
  std::vector<MappedRecord> records_;
  std::shared_ptr<StreamedFile> streamed_file_;
  StreamedFile::Position position_;
  Buffer text_;
  RecordCopies::Chunks chunks_;
};

FilterState::FilterState(JobState& job, const FilterDirectories& directories,
                         std::span<const InputFile> inputs, const CopyPlan& plan)
    : job_(job),
      directories_(directories),
      inputs_(inputs),
      copies_(plan.copies),
      outcomes_(copies_.size()) {
  std::size_t list_bytes = 0;
  std::size_t compressor_bytes = 0;
  for (const auto& [original, relative_path] : copies_) {
    list_bytes += sizeof(PlannedCopy) + relative_path.size() + sizeof(Outcome);
    if (const auto name = get_pipe_name(*original)) job.pipes.record(*name);
    const Compression* const compression = original->get_compression();
    if (compression != nullptr && original->get_format().fields != InputFormat::Fields::none) {
      compressor_bytes = std::max(compressor_bytes, compression->compress_memory);
    }
  }
  // Each thread holds a block's text, its chunks, and the reorder buffer of one file.
  MemoryBudget& budget = job.budget;
  max_buffered_bytes_ = std::min<std::size_t>(budget.record_limit(), budget.threads() * 2 * mib);
  const std::size_t block_bytes =
      std::min<std::size_t>(budget.threads() * (2 * budget.record_limit() + max_buffered_bytes_),
                            budget.available_bytes() / 2);
  budget.reserve(list_bytes + block_bytes + budget.threads() * compressor_bytes,
                 "the filtered copies");
}

std::unique_ptr<DocumentRouter> FilterState::make_router() {
  return std::make_unique<Router>(*this);
}

/// The members of an archive have the indexes that follow its own.
std::optional<std::size_t> FilterState::find_copy(std::uint64_t file_index) const {
  const InputFile* const input =
      &*std::prev(std::ranges::upper_bound(inputs_, file_index, {}, &InputFile::index));
  const auto copy = std::ranges::lower_bound(copies_, input, {}, &PlannedCopy::original);
  if (copy == copies_.end() || copy->original != input) return std::nullopt;
  return copy - copies_.begin();
}

std::shared_ptr<StreamedFile> FilterState::open_streamed_file(std::size_t copy_index) {
  const std::scoped_lock lock(mutex_);
  outcomes_[copy_index].is_streamed = true;
  std::shared_ptr<StreamedFile>& file = streamed_files_[copy_index];
  if (!file) file = std::make_shared<StreamedFile>(max_buffered_bytes_);
  return file;
}

void FilterState::close_streamed_file(std::size_t copy_index) {
  const std::scoped_lock lock(mutex_);
  streamed_files_.erase(copy_index);
}

void FilterState::store_records(std::size_t copy_index, std::span<const MappedRecord> records) {
  job_.budget.reserve(2 * records.size_bytes(),
                      str_format("the list of items of {}", copies_[copy_index].original->path));
  const std::scoped_lock lock(mutex_);
  outcomes_[copy_index].records.append_range(records);
}

std::optional<std::string> get_pipe_name(const InputFile& file) {
  if (file.kind == InputFile::Kind::standard_input) return PipeRecorder::standard_input;
  if (file.kind == InputFile::Kind::pipe) return file.path;
  return std::nullopt;
}

}  // namespace millrace

#include "engine/input/split_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/workers.h"
#include "io/peeked_stream.h"

namespace millrace {
namespace {

/// Parses the block that only reports the stored bytes after the last text of a split.
class NoTextParser final : public BlockParser {
 public:
  BlockStats parse(Block& /*block*/, const DocumentCallback& /*on_document*/) override {
    return {};
  }
};

}  // namespace

SplitReader::SplitReader(const InputSetup& setup, const Split& split, std::stop_token stop)
    : setup_(setup),
      split_(split),
      stop_(std::move(stop)),
      readahead_(setup.files),
      has_archive_(std::ranges::any_of(
          split, [](const FileRange& range) { return range.file->is_archive(); })) {}

bool SplitReader::read_block(Block& block, const BlockLimits& limits, const Cut& cut,
                             TextMode mode) {
  block.parser.reset();
  MemberSlot* const member = find_member_slot(block);
  Step step = Step::detached_member;
  while (step == Step::detached_member) {
    if (member != nullptr && *member && (*member)->is_detached()) {
      check_stop(stop_);
      if ((*member)->read_block(block, cut)) break;
      member->reset();
    }
    step = advance(block, limits, cut, mode, member);
  }
  block.stored_size = pending_stored_size_.exchange(0, std::memory_order_relaxed);
  if (step != Step::end) return true;
  if (block.stored_size == 0) return false;
  block.parser = std::make_shared<NoTextParser>();
  block.body_offset = block.body_size = 0;
  block.replacement_count = 0;
  return true;
}

Counters SplitReader::take_counters() {
  const std::lock_guard lock(mutex_);
  return std::exchange(counters_, {});
}

std::vector<std::string> SplitReader::take_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

SplitReader::MemberSlot* SplitReader::find_member_slot(const Block& block) {
  if (!has_archive_) return nullptr;
  const std::lock_guard lock(member_slots_mutex_);
  return &member_slots_[&block];
}

/// Reads the next block, or assigns a member that the worker can read without the lock.
SplitReader::Step SplitReader::advance(Block& block, const BlockLimits& limits, const Cut& cut,
                                       TextMode mode, MemberSlot* member) {
  ++waiting_worker_count_;
  decode_ahead();
  const std::lock_guard lock(mutex_);
  --waiting_worker_count_;
  try {
    while (true) {
      check_stop(stop_);
      if (reader_ && reader_->read_block(block, cut)) {
        set_stream_counts(block);
        return Step::block;
      }
      if (archive_) {
        const bool has_block = streamed_member_ && streamed_member_->read_block(block, cut);
        *member = has_block ? streamed_member_ : archive_->open_next_member();
        update_stored_size(false);
        if (has_block) return Step::block;
        const bool is_detached = *member && (*member)->is_detached();
        streamed_member_ = is_detached ? nullptr : *member;
        if (is_detached) return Step::detached_member;
        if (streamed_member_) continue;
      }
      update_stored_size(true);
      close_range();
      if (next_range_index_ == split_.size()) return Step::end;
      open_next_range(limits, mode);
    }
  } catch (...) {
    // The stream is in an unknown state, so the other workers must not continue to read it.
    close_range();
    next_range_index_ = split_.size();
    throw;
  }
}

void SplitReader::open_next_range(const BlockLimits& limits, TextMode mode) {
  const auto prefetched = readahead_.pop_file(std::span(split_).subspan(next_range_index_));
  const FileRange& range = split_[next_range_index_++];
  const InputFile& file = *range.file;
  stored_size_read_.store(0, std::memory_order_relaxed);
  reported_stored_size_ = reported_replacement_count_ = 0;
  if (file.is_archive()) {
    converted_file_ = &file;
    archive_ = ArchiveReader::open(
        {.setup = setup_,
         .file = file,
         .limits = limits,
         .mode = mode,
         .stop = stop_,
         .open_stream =
             [this, &range, mode] {
               return count_stored_bytes(open_stored_bytes(setup_, range, mode, stop_));
             },
         .on_random_read = [this](std::size_t size) { stored_size_read_ += size; },
         .counters = counters_,
         .warnings = warnings_});
    return;
  }
  if (file.format_index != plain_text_format_index) mode = TextMode::validated;
  DecodedText start;
  if (range.begin == 0 && file.kind != InputFile::Kind::query) {
    start = open_file_start(range, mode, prefetched);
  }
  const InputFormat& format = start.format != nullptr ? *start.format : file.get_format();
  const auto open_text = [&](std::uint64_t offset) {
    return range.begin == 0 ? std::move(start) : open_file_middle(range, mode, offset);
  };
  reader_ =
      format.open({.source = file.to_source(setup_.options, mode),
                   .limits = limits,
                   .stop = stop_,
                   .begin = range.begin,
                   .end = range.end,
                   .open_text = std::cref(open_text),
                   .open_file = get_file_opener(setup_, file),
                   .file_size = file.size,
                   .query = file.kind == InputFile::Kind::query ? &*file.input->query : nullptr});
}

std::unique_ptr<ByteStream> SplitReader::count_stored_bytes(std::unique_ptr<ByteStream> stored) {
  return observe_reads(std::move(stored), [this](std::size_t size) {
    check_stop(stop_);  // A decompressor may consume unbounded input before it produces a block.
    stored_size_read_.fetch_add(size, std::memory_order_relaxed);
  });
}

DecodedText SplitReader::open_file_start(const FileRange& range, TextMode mode,
                                         std::optional<std::string_view> prefetched) {
  const InputFile& file = *range.file;
  auto stream = std::make_unique<TextStream>(
      setup_, file, mode,
      count_stored_bytes(prefetched ? stream_memory(*prefetched)
                                    : open_stored_bytes(setup_, range, mode, stop_)),
      setup_.decompressor_limits());
  const std::size_t bom_size = stream->get_bom_size();
  const bool is_as_stored = stream->is_as_stored() && file.kind != InputFile::Kind::preprocessed;
  if (is_as_stored && (file.format_index == plain_text_format_index || !range.is_whole_file())) {
    if (bom_size != 0) pending_stored_size_ += bom_size;
  } else {
    converted_file_ = &file;
    const std::lock_guard lock(decoder_mutex_);
    decoder_ = stream->decoder();
  }
  // The later ranges of a file do not detect that its content overrides `encoding`.
  const bool is_splittable = is_as_stored && (bom_size > 0 || setup_.encoding.is_utf8());
  const InputFormat* const format = &stream->format();
  return {std::move(stream), bom_size, bom_size, is_splittable, format};
}

DecodedText SplitReader::open_file_middle(const FileRange& range, TextMode mode,
                                          std::uint64_t offset) {
  const InputFile& input = *range.file;
  auto file = input.kind == InputFile::Kind::memory ? nullptr : setup_.files.open(input.path);
  std::array<char, PeekedStream::max_prefix_size> buffer{};
  const std::string_view prefix =
      file ? std::string_view(buffer.data(), file->read_at(0, buffer.data(), buffer.size()))
           : input.get_memory().substr(0, buffer.size());
  const Encoding encoding = detect_encoding(setup_, prefix, mode);
  const std::size_t bom_size = encoding.bom().size();
  offset = std::max<std::uint64_t>(offset, bom_size);
  auto stream = file ? setup_.version_checker.open_stream(std::move(file), range, offset,
                                                          VersionChecker::AllowAppend::yes)
                     : stream_memory(input.get_memory().substr(offset));
  const InputSource source = input.to_source(setup_.options, mode);
  if (encoding.is_utf8() && !detect_html(input, source, prefix) &&
      !detect_json(input, source, prefix, encoding)) {
    return {check_replaced_bytes(setup_, source, std::move(stream), offset), offset, bom_size};
  }
  // Splits are planned without opening files. The first range of one that needs decoding reads all
  // of it, provided that it saw the same version, which this read checks.
  stream->read(buffer.data(), buffer.size());
  return {};
}

void SplitReader::close_range() {
  reader_.reset();
  streamed_member_.reset();
  archive_.reset();
  converted_file_ = nullptr;
  const std::lock_guard lock(decoder_mutex_);
  decoder_.reset();
}

/// A format may read parts of a file twice or not at all, and a preprocessor's output has another
/// size, so the total for a file is its listed size if it has one.
void SplitReader::update_stored_size(bool is_range_finished) {
  if (converted_file_ == nullptr) return;
  std::uint64_t total = stored_size_read_.load(std::memory_order_relaxed);
  if (converted_file_->has_size() || converted_file_->kind == InputFile::Kind::preprocessed) {
    total = is_range_finished ? converted_file_->size : std::min(total, converted_file_->size);
  }
  pending_stored_size_ += total - std::exchange(reported_stored_size_, total);
}

void SplitReader::set_stream_counts(Block& block) {
  if (converted_file_ == nullptr) pending_stored_size_ += block.body_size;
  update_stored_size(false);
  const std::uint64_t total = decoder_ ? decoder_->get_replacement_count() : 0;
  block.replacement_count = total - std::exchange(reported_replacement_count_, total);
}

/// Decoding costs more than most mappers do, so it runs before `mutex_` is locked.
void SplitReader::decode_ahead() {
  std::unique_lock lock(decoder_mutex_);
  const std::shared_ptr<DecodingStream> decoder = decoder_;
  lock.unlock();
  const std::size_t chunk_count = setup_.decode_ahead_chunk_count();
  for (std::size_t i = 0; decoder && i < chunk_count; ++i) {
    decoder->decode_ahead(chunk_count * waiting_worker_count_);
  }
}

}  // namespace millrace

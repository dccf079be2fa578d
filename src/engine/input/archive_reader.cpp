#include "engine/input/archive_reader.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/workers.h"
#include "engine/input/text_stream.h"
#include "formats/archive/archive_stream.h"
#include "formats/unsupported_formats.h"

namespace millrace {
namespace {

constexpr std::size_t max_archive_depth = 8;
constexpr std::uint64_t max_member_count = 100'000'000;
static_assert(max_member_count < archive_index_count);

/// Deflate, the usual compression of a zip, reaches a ratio of 1,032.
constexpr std::uint64_t max_expansion_ratio = 2000;
constexpr std::uint64_t base_expansion_size = 256 * mib;

constexpr std::size_t max_detached_member_size = mib;
constexpr std::size_t member_prefix_size = 2 * kib;

/// Further unreadable members of an archive are only counted.
constexpr std::uint64_t max_member_warning_count = 100;

/// Limits the bytes that an archive and everything in it expand to. Thread-safe.
class ExpansionLimit {
 public:
  explicit ExpansionLimit(const InputFile& archive) : archive_(archive) {}

  void add_stored_size(std::size_t size) { stored_size_ += size; }

  void add_expanded_size(std::size_t size) {
    const std::uint64_t stored_size = std::max<std::uint64_t>(stored_size_, archive_.size);
    if ((expanded_size_ += size) <= base_expansion_size + max_expansion_ratio * stored_size) return;
    fail(Error::Kind::limit, "{} expands to more than {} plus {} times its size; unpack it first",
         archive_.path, format_size(base_expansion_size), max_expansion_ratio);
  }

 private:
  const InputFile& archive_;
  std::atomic<std::uint64_t> stored_size_ = 0;
  std::atomic<std::uint64_t> expanded_size_ = 0;
};

/// The stored bytes of the current member of an archive, whose start can be buffered.
class MemberData final : public ByteStream {
 public:
  MemberData(ArchiveStream& archive, std::shared_ptr<ExpansionLimit> expansion,
             std::stop_token stop)
      : archive_(&archive), expansion_(std::move(expansion)), stop_(std::move(stop)) {}

  /// Buffers `size` bytes, or all if there are fewer. Call it only before `read`.
  std::string_view buffer_prefix(std::size_t size) {
    while (archive_ != nullptr && buffered_.size() < size) {
      const std::size_t offset = buffered_.size();
      buffered_.resize(std::min(size, std::max(2 * offset, 16 * kib)));
      buffered_.resize(offset + read_archive(&buffered_[offset], buffered_.size() - offset));
    }
    return buffered_;
  }

  bool is_complete() const { return archive_ == nullptr; }

  std::size_t read(char* buffer, std::size_t size) override {
    if (read_offset_ == buffered_.size()) return read_archive(buffer, size);
    const std::size_t count = buffered_.copy(buffer, size, read_offset_);
    read_offset_ += count;
    return count;
  }

 private:
  std::size_t read_archive(char* buffer, std::size_t size) {
    if (archive_ == nullptr) return 0;
    check_stop(stop_);
    const std::size_t count = archive_->read_fully(buffer, size);
    if (count < size) archive_ = nullptr;
    expansion_->add_expanded_size(count);
    return count;
  }

  ArchiveStream* archive_;  ///< Null after the member's end.
  std::shared_ptr<ExpansionLimit> expansion_;
  std::stop_token stop_;
  std::string buffered_;
  std::size_t read_offset_ = 0;
};

/// Charges the output of a decompressor to `expansion`.
std::unique_ptr<ByteStream> limit_expansion(std::unique_ptr<TextStream> text,
                                            std::shared_ptr<ExpansionLimit> expansion,
                                            std::stop_token stop) {
  if (text->compression() == nullptr) return text;
  return observe_reads(std::move(text),
                       [limit = std::move(expansion), token = std::move(stop)](std::size_t size) {
                         check_stop(token);
                         limit->add_expanded_size(size);
                       });
}

/// Opens the member at the first read, so that a detached one does that outside the split's lock.
class LazyMemberReader final : public MemberReader {
 public:
  LazyMemberReader(const ArchiveReader::Request& request, InputFile file,
                   std::unique_ptr<MemberData> data, std::shared_ptr<ExpansionLimit> expansion,
                   std::size_t decompressor_memory)
      : setup_(request.setup),
        file_(std::move(file)),
        limits_(request.limits),
        mode_(file_.format_index == plain_text_format_index ? request.mode : TextMode::validated),
        stop_(request.stop),
        data_(std::move(data)),
        expansion_(std::move(expansion)),
        decompressor_memory_(decompressor_memory) {
    // The memory for a large window is reserved once for the archive, not for each worker.
    const Compression* const compression = file_.get_compression();
    is_detached_ = data_->is_complete() &&
                   (compression == nullptr || compression->min_read_memory <= 256 * kib);
  }

  bool is_detached() const override { return is_detached_; }

  bool read_block(Block& block, const Cut& cut) override {
    if (data_) open_reader();
    if (!reader_ || !reader_->read_block(block, cut)) {
      reader_.reset();
      decoder_.reset();
      return false;
    }
    const std::uint64_t total = decoder_ ? decoder_->get_replacement_count() : 0;
    block.replacement_count = total - std::exchange(reported_replacement_count_, total);
    return true;
  }

 private:
  void open_reader() {
    auto stream = std::make_unique<TextStream>(setup_, file_, mode_, std::move(data_),
                                               DecompressorLimits{.memory = decompressor_memory_});
    decoder_ = stream->decoder();
    const std::size_t bom_size = stream->get_bom_size();
    const InputFormat& format = stream->format();
    DecodedText text{limit_expansion(std::move(stream), expansion_, stop_), bom_size, bom_size};
    reader_ = format.open({.source = file_.to_source(setup_.options, mode_),
                           .limits = limits_,
                           .stop = stop_,
                           .open_text = [&](std::uint64_t /*offset*/) { return std::move(text); }});
  }

  const InputSetup& setup_;
  InputFile file_;
  BlockLimits limits_;
  TextMode mode_;
  std::stop_token stop_;
  std::unique_ptr<MemberData> data_;
  std::shared_ptr<ExpansionLimit> expansion_;
  std::size_t decompressor_memory_;
  bool is_detached_;

  std::unique_ptr<BlockReader> reader_;
  std::shared_ptr<DecodingStream> decoder_;
  std::uint64_t reported_replacement_count_ = 0;
};

class NestedArchiveReader final : public ArchiveReader {
 public:
  explicit NestedArchiveReader(Request request)
      : request_(std::move(request)),
        options_(request_.setup.options),
        expansion_(std::make_shared<ExpansionLimit>(request_.file)) {
    const InputSetup& setup = request_.setup;
    const auto open_file = get_file_opener(setup, request_.file);
    // A tar is never opened for random access, which would find a zip that is its last member.
    if (open_file && !ends_with_ignoring_case(request_.file.path, ".tar")) file_ = open_file();
    const auto open_stored = [this] {
      return observe_reads(request_.open_stream(),
                           [this](std::size_t size) { expansion_->add_stored_size(size); });
    };
    push_level(request_.file, open_stored, setup.decompressor_limits(), setup.get_member_memory());
  }

  ~NestedArchiveReader() override {
    while (!levels_.empty()) levels_.pop_back();
  }

  NestedArchiveReader(const NestedArchiveReader&) = delete;
  NestedArchiveReader& operator=(const NestedArchiveReader&) = delete;

  std::shared_ptr<MemberReader> open_next_member() override {
    while (!levels_.empty()) {
      check_stop(request_.stop);
      const std::optional<ArchiveEntry> entry = levels_.back()->stream->read_next_entry();
      if (!entry) {
        levels_.pop_back();
      } else if (++entry_count_ > max_member_count) {
        fail(Error::Kind::limit, "{} has more than {} members; divide it", request_.file.path,
             max_member_count);
      } else if (auto member = open_entry(*levels_.back(), *entry)) {
        return member;
      }
    }
    return nullptr;
  }

 private:
  /// An open archive. Each one after the first is the current member of the one before it.
  struct Level {
    InputFile file;
    std::size_t member_memory;  ///< What remains for the decompressors of its members.
    std::unique_ptr<ArchiveStream> stream = nullptr;
  };

  void push_level(InputFile file, const std::function<std::unique_ptr<ByteStream>()>& open_stored,
                  DecompressorLimits limits, std::size_t member_memory) {
    auto level = std::make_unique<Level>(std::move(file), member_memory);
    ArchiveRequest request{.source = level->file.to_source(options_),
                           .open_stream =
                               [&] {
                                 auto text = std::make_unique<TextStream>(
                                     request_.setup, level->file, TextMode::validated,
                                     open_stored(), limits);
                                 return limit_expansion(std::move(text), expansion_, request_.stop);
                               },
                           .max_header_size = request_.setup.get_max_archive_header_size(),
                           .max_window_size = member_memory};
    if (levels_.empty() && file_) {
      request.size = request_.file.size;
      request.read_at = [this](std::uint64_t offset, char* buffer, std::size_t size) {
        check_stop(request_.stop);
        const std::size_t count = file_->read_at(offset, buffer, size);
        request_.on_random_read(count);
        return count;
      };
    }
    level->stream = open_archive_stream(request);
    levels_.push_back(std::move(level));
  }

  /// Returns null if the entry is skipped, or is an archive whose members come next.
  std::shared_ptr<MemberReader> open_entry(const Level& level, const ArchiveEntry& entry) {
    if (entry.type == ArchiveEntry::Type::directory) return nullptr;
    auto data = std::make_unique<MemberData>(*level.stream, expansion_, request_.stop);
    const std::function<std::string_view()> get_prefix = [&] {
      return entry.is_encrypted ? "" : data->buffer_prefix(member_prefix_size);
    };
    if (level.stream->is_zip()) {
      check_zip_is_not_document(level.file.to_source(options_), entry.name, get_prefix);
    }
    InputFile file{.path = get_member_path(level, entry.name),
                   .kind = InputFile::Kind::member,
                   .is_discovered = true,
                   .index = request_.file.index + entry_count_};
    const auto [skip_reason, is_included] = decide(level, file.path, get_prefix);
    file.is_included = is_included;
    if (skip_reason) return skip(*skip_reason);
    if (entry.type == ArchiveEntry::Type::special) return skip(SkipReason::special);
    const InputSource source = file.to_source(options_);
    if (entry.type != ArchiveEntry::Type::regular) return skip(check_link(level, entry, source));
    check_is_readable(entry, source);
    file.format_index = choose_input_format(source, Origin::member);
    if (&file.get_format() == &archive_format) {
      open_nested_archive(std::move(file), std::move(data), level.member_memory);
      return nullptr;
    }
    const std::size_t max_size =
        std::min(max_detached_member_size, request_.limits.max_record_size / 2);
    if (entry.size < max_size) data->buffer_prefix(max_size);
    ++request_.counters[std::string(members_read_counter)];
    return std::make_shared<LazyMemberReader>(request_, std::move(file), std::move(data),
                                              expansion_, level.member_memory);
  }

  static std::string get_member_path(const Level& level, std::string_view name) {
    return str_format("{}!/{}", level.file.path, name);
  }

  MemberFilter::Decision decide(const Level& level, const std::string& path,
                                const std::function<std::string_view()>& get_prefix) const {
    return request_.setup.member_filter.decide(path, level.file.path.size() + 2,
                                               level.file.is_included, get_prefix);
  }

  std::shared_ptr<MemberReader> skip(SkipReason reason) {
    ++request_.counters[get_skipped_members_counter(reason)];
    return nullptr;
  }

  void check_is_readable(const ArchiveEntry& entry, const InputSource& source) const {
    if (entry.is_encrypted) {
      fail(Error::Kind::input, "{} is encrypted; unpack the archive with its password{}",
           source.path, source.get_exclusion_hint());
    }
    if (request_.setup.member_filter.matches_pre_glob(std::string(source.path))) {
      fail(Error::Kind::usage,
           "`pre` needs a file, but {} is a member of an archive; unpack the archive{}",
           source.path, source.get_exclusion_hint());
    }
  }

  /// Returns the reason to skip a link, which has no data. The stream cannot return to its target,
  /// so this throws if the target is a member that is not read in the same way.
  SkipReason check_link(const Level& level, const ArchiveEntry& entry, const InputSource& link) {
    namespace fs = std::filesystem;
    const fs::path base =
        entry.type == ArchiveEntry::Type::hard_link ? "" : fs::path(entry.name).parent_path();
    const std::string name = (base / entry.link_target).lexically_normal();
    if (name.starts_with('/') || name.starts_with("../")) {
      // A hard link names a member, whose name has lost any leading slash.
      if (entry.type == ArchiveEntry::Type::hard_link) return SkipReason::link;
      if (++warning_count_ <= max_member_warning_count) {
        request_.warnings.push_back(escape_control_characters(str_format(
            "skipped {}: it is a link to {}, outside the archive", link.path, entry.link_target)));
      }
      return SkipReason::unreadable;
    }
    const std::string target = get_member_path(level, name);
    const InputFormat& format = find_format_by_suffix(link);
    const bool is_read_alike =
        &format == &plain_text_format || &format == &find_format_by_suffix({target, &options_});
    const auto get_prefix = [] { return std::string_view("?"); };
    if (is_read_alike && !decide(level, target, get_prefix).skip_reason) return SkipReason::link;
    fail(Error::Kind::input, "{} is a link to {}, which is {}; unpack the archive{}", link.path,
         target, is_read_alike ? "skipped" : "read in another format", link.get_exclusion_hint());
  }

  void open_nested_archive(InputFile file, std::unique_ptr<MemberData> data, std::size_t memory) {
    if (levels_.size() == max_archive_depth) {
      fail(Error::Kind::limit, "{}: archives are nested more than {} deep; unpack the outer ones",
           file.path, max_archive_depth);
    }
    std::size_t required_memory = 0;
    if (const Compression* const compression = file.get_compression()) {
      required_memory = compression->read_memory == nullptr
                            ? compression->min_read_memory
                            : compression->read_memory(data->buffer_prefix(member_prefix_size));
    }
    if (required_memory > memory) {
      fail(Error::Kind::limit, "{} needs {} to decompress; raise `memory`, or unpack the archive",
           file.path, format_size(required_memory));
    }
    push_level(
        std::move(file), [&]() -> std::unique_ptr<ByteStream> { return std::move(data); },
        {.memory = required_memory}, memory - required_memory);
  }

  Request request_;
  const InputOptions& options_;
  std::shared_ptr<ExpansionLimit> expansion_;
  std::unique_ptr<File> file_;  ///< Null unless the outermost archive allows random access.
  std::vector<std::unique_ptr<Level>> levels_;
  std::uint64_t entry_count_ = 0;
  std::uint64_t warning_count_ = 0;
};

}  // namespace

std::unique_ptr<ArchiveReader> ArchiveReader::open(Request request) {
  return std::make_unique<NestedArchiveReader>(std::move(request));
}

}  // namespace millrace

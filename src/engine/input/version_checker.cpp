#include "engine/input/version_checker.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/messages.h"

namespace millrace {
namespace {

/// Hashes the last bytes before `listed_size`, which an append preserves and a rewrite shifts.
std::size_t hash_tail(File& file, std::uint64_t listed_size) {
  std::array<char, kib> tail;
  const std::size_t size = std::min<std::uint64_t>(listed_size, tail.size());
  return std::hash<std::string_view>()(
      {tail.data(), file.read_at(listed_size - size, tail.data(), size)});
}

class VersionCheckedStream final : public ByteStream {
 public:
  /// `tail_hash` is set if appends are allowed.
  VersionCheckedStream(std::unique_ptr<File> file, const InputFile& listed, std::uint64_t offset,
                       std::optional<std::size_t> tail_hash)
      : file_(*file),
        stream_(stream_file(std::move(file), listed.path, offset, listed.size)),
        listed_(listed),
        tail_hash_(tail_hash) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = stream_->read(buffer, size);
    const FileStatus status = *file_.get_status();
    if (status.version == listed_.version && status.size == listed_.size) return count;
    const bool is_same_file = status.version.inode == listed_.version.inode;
    if (is_same_file && status.size > listed_.size &&
        tail_hash_ == hash_tail(file_, listed_.size)) {
      return count;
    }
    fail(Error::Kind::input, "{} {} while it was read; run again when nothing is changing it",
         listed_.path, is_same_file && status.size < listed_.size ? "shrank" : "changed");
  }

 private:
  File& file_;
  std::unique_ptr<ByteStream> stream_;  ///< Owns `file_`.
  const InputFile& listed_;
  std::optional<std::size_t> tail_hash_;
};

}  // namespace

std::unique_ptr<ByteStream> VersionChecker::open_stream(std::unique_ptr<File> file,
                                                        const FileRange& range,
                                                        std::uint64_t offset,
                                                        AllowAppend allow_append) {
  const InputFile& listed = *range.file;
  // A file of one block is opened once and read at once, so it needs no further system call.
  const bool is_read_at_once =
      allow_append == AllowAppend::yes && range.is_whole_file() && listed.size < BlockLimits().size;
  if (is_read_at_once || !file->get_status()) {
    return stream_file(std::move(file), listed.path, offset, listed.size);
  }
  std::optional<std::size_t> tail_hash;
  if (allow_append == AllowAppend::yes) tail_hash = hash_tail(*file, listed.size);
  if (tail_hash && !range.is_whole_file()) {
    const std::lock_guard lock(mutex_);
    tail_hash = tail_hashes_.try_emplace(listed.index, *tail_hash).first->second;
  }
  return std::make_unique<VersionCheckedStream>(std::move(file), listed, offset, tail_hash);
}

}  // namespace millrace

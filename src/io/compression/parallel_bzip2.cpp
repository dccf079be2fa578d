#include "io/compression/parallel_bzip2.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <future>
#include <utility>

#include "base/numbers.h"
#include "io/compression/bzip2_blocks.h"

namespace millrace {
namespace {

using CorruptDataError = Decompressor::CorruptDataError;
using Kind = Bzip2Chunk::Kind;

constexpr const char* corrupt_data_message = "the data or its checksum is wrong";

/// Decompresses one block. The output rarely exceeds `buffer_size`, but can reach 45 MB.
class BlockDecoder {
 public:
  /// Covers libbz2's state, the output buffer and three copies of the compressed block.
  static constexpr std::size_t memory = 9 * mib;

  explicit BlockDecoder(std::string member) : member_(std::move(member)) { refill(); }

  /// Fills the front of `out`. Returns whether output remains.
  bool read(std::span<char>& out) {
    if (unread_.empty() && decompressor_) refill();
    const std::size_t count = unread_.copy(out.data(), out.size());
    unread_.remove_prefix(count);
    out = out.subspan(count);
    return !unread_.empty() || decompressor_;
  }

 private:
  static constexpr std::size_t buffer_size = 2 * mib;

  void refill() {
    std::span<char> free_space(buffer_.get(), buffer_size);
    if (decompressor_->step(remaining_input_, free_space, true)) {
      decompressor_.reset();
    } else if (!free_space.empty()) {
      throw CorruptDataError(corrupt_data_message);
    }
    unread_ = {buffer_.get(), buffer_size - free_space.size()};
  }

  std::string member_;
  std::string_view remaining_input_ = member_;
  std::unique_ptr<Decompressor> decompressor_ = bzip2_compression.decompressor({});
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
  std::string_view unread_;
};

class ParallelBzip2Decompressor final : public Decompressor {
 public:
  explicit ParallelBzip2Decompressor(std::size_t max_blocks) : max_blocks_(max_blocks) {}

  bool step(std::string_view& in, std::span<char>& out, bool last) override {
    for (const std::size_t initial_size = out.size(); out.size() == initial_size;) {
      if (current_) {
        if (!current_->read(out)) current_.reset();
        continue;
      }
      if (!fill_queue(in, last) && !last) return false;
      if (queue_.empty()) return complete_;
      process_front();
    }
    return false;
  }

 private:
  struct QueueEntry {
    Bzip2Chunk chunk;
    std::string header;  ///< The header of the chunk's member.
    std::future<std::unique_ptr<BlockDecoder>> decoder;
  };

  /// Returns false if the input ran out first.
  bool fill_queue(std::string_view& in, bool last) {
    const auto is_block = [](const QueueEntry& entry) { return entry.chunk.kind == Kind::block; };
    while (queue_.size() < 2 * max_blocks_ &&
           std::cmp_less(std::ranges::count_if(queue_, is_block), max_blocks_)) {
      std::optional<Bzip2Chunk> chunk = scanner_.next(in, last);
      if (!chunk) return !in.empty();
      if (chunk->starts_member()) header_ = *chunk->get_next_header();
      QueueEntry& entry = queue_.emplace_back(std::move(*chunk), header_);
      if (!is_block(entry)) continue;
      entry.decoder = std::async(std::launch::async, [block = entry.chunk, header = header_] {
        return std::make_unique<BlockDecoder>(block.to_member(header));
      });
    }
    return true;
  }

  void process_front() {
    QueueEntry front = std::move(queue_.front());
    queue_.pop_front();
    Bzip2Chunk& chunk = front.chunk;
    if (incomplete_block_) {
      // The end marker that ends the file is genuine, so the block is corrupt, not truncated.
      if (chunk.ends_file && chunk.get_next_header() == "")
        throw CorruptDataError(corrupt_data_message);
      incomplete_block_->append(chunk);
      chunk = *std::exchange(incomplete_block_, std::nullopt);
      front.decoder = std::async(std::launch::deferred, [&] {
        return std::make_unique<BlockDecoder>(chunk.to_member(front.header));
      });
    }
    if (chunk.kind != Kind::block) return verify_member_boundary(chunk);
    if (chunk.ends_file) return;  // The file is truncated.
    try {
      current_ = front.decoder.get();
      checksum_ = std::rotl(checksum_, 1) ^ chunk.checksum();
      false_marker_count_ = 0;
    } catch (const CorruptDataError&) {
      // The marker that ended the chunk may be a false positive, so retry with the next chunk
      // appended.
      if (++false_marker_count_ > max_false_markers || queue_.empty()) throw;
      incomplete_block_ = std::move(chunk);
    }
  }

  void verify_member_boundary(const Bzip2Chunk& chunk) {
    const std::optional<std::string_view> header = chunk.get_next_header();
    if (header && chunk.kind == Kind::member_end &&
        chunk.checksum() != std::exchange(checksum_, 0)) {
      throw CorruptDataError(corrupt_data_message);
    }
    if (!chunk.ends_file) {
      if (!chunk.starts_member()) throw CorruptDataError("there is no valid header");
    } else if (header && !header->empty()) {
      // libbz2 distinguishes a truncated header from trailing garbage.
      std::string_view rest = *header;
      std::span<char> empty_output;
      bzip2_compression.decompressor({})->step(rest, empty_output, true);
    } else {
      complete_ = header && chunk.kind == Kind::member_end;
    }
  }

  static constexpr int max_false_markers = 3;

  std::size_t max_blocks_;
  Bzip2BlockScanner scanner_;
  std::string header_;  ///< The last member header that `scanner_` has passed.
  std::deque<QueueEntry> queue_;
  std::unique_ptr<BlockDecoder> current_;
  std::optional<Bzip2Chunk> incomplete_block_;
  int false_marker_count_ = 0;
  std::uint32_t checksum_ = 0;
  bool complete_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> make_parallel_bzip2_decompressor(DecompressorLimits limits) {
  // One block more than the thread count, so that no thread is idle while the first block's output
  // is read.
  const std::size_t blocks =
      std::min<std::size_t>(limits.threads + 1, limits.memory / BlockDecoder::memory);
  if (limits.threads < 2 || blocks < 2) return nullptr;
  return std::make_unique<ParallelBzip2Decompressor>(blocks);
}

}  // namespace millrace

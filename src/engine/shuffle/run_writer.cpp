#include "engine/shuffle/run_writer.h"

#include <utility>

#include "base/messages.h"

namespace millrace {
namespace {

constexpr std::size_t target_segment_size = 512 * kib;

}  // namespace

RunWriter::RunWriter(RunStore& store, GroupSize group_size, std::size_t max_index_entries)
    : store_(store), group_size_(group_size), max_index_entries_(max_index_entries) {}

void RunWriter::start_partition(unsigned partition) {
  key_copy_.clear();
  key_copy_.append(partition_prefix(partition));
  starts_partition_ = true;
}

/// Copies the whole key, so that the loads of the next comparison match these stores and
/// store-to-load forwarding succeeds.
inline void RunWriter::copy_key() {
  if (key_.data() == key_copy_.data() + column_size) return;
  key_copy_.truncate(column_size);
  char* const copy = key_copy_.ensure_capacity(key_.size());
  key_copy_.set_end(copy_padded(copy, key_));
  key_ = {copy, key_.size()};
}

[[gnu::always_inline]] inline void RunWriter::add_record(std::size_t shared,
                                                         std::string_view suffix,
                                                         std::string_view value) {
  if (segment_.size() >= block_limit_) [[unlikely]] {
    end_block();
    start_block(column_size + key_.size() - suffix.size());
  }
  char* out = segment_.ensure_capacity(16 + suffix.size() + value.size());
  out = write_varint(out, shared);
  out = write_varint(out, suffix.size());
  out = write_varint(out, value.size());
  if (shared != 0) out = copy_short_padded(out, suffix);
  // A count is usually one byte that was just stored, which a wider load could not be forwarded.
  if (value.size() == 1) {
    *out = value.front();
  } else {
    copy_padded(out, value);
  }
  segment_.set_end(out + value.size());
}

void RunWriter::add_first_pair(std::string_view key, std::string_view value) {
  starts_partition_ = false;
  key_ = key;
  copy_key();
  run_.max_key_size = std::max(run_.max_key_size, key_copy_.size());
  add_record(1, key_copy_.view(), value);
}

/// `key` must stay valid until the next call, or until `copy_key`.
[[gnu::always_inline]] inline void RunWriter::add_pair(std::string_view key,
                                                       std::string_view value) {
  if (starts_partition_) [[unlikely]] {
    return add_first_pair(key, value);
  }
  const std::size_t common = get_common_prefix_size(key, key_);
  if (!precedes(key_, key, common)) {
    if (key.size() != common || key_.size() != common) {
      fail(Error::Kind::job_code, "the combiner wrote a key other than the one it was given");
    }
    return add_record(0, {}, value);
  }
  key_ = key;
  run_.max_key_size = std::max(run_.max_key_size, column_size + key.size());
  const std::size_t shared_size = common / column_size * column_size;
  add_record(2 + shared_size / column_size, {key.data() + shared_size, key.size() - shared_size},
             value);
}

void RunWriter::add(std::string_view key, std::string_view value) {
  add_pair(key, value);
  copy_key();
}

std::size_t RunWriter::add_all(detail::PairCursor& pairs, std::size_t max_count) {
  std::size_t count = 0;
  for (; count < max_count && pairs.next(); ++count) {
    add_pair(pairs.key, pairs.value);
    if (!pairs.has_stable_keys) copy_key();
  }
  return count;
}

void RunWriter::start_block(std::size_t restart_prefix_size) {
  if (segment_.size() >= target_segment_size) end_segment();
  if (run_.index.size() == max_index_entries_) {
    std::size_t entry_index = 0;
    std::erase_if(run_.index, [&](const auto& /*entry*/) { return entry_index++ % 2 == 1; });
    blocks_per_entry_ *= 2;
  }
  // A block with a long restart prefix is not indexed, because the prefix would inflate the run, as
  // with many values of one huge key.
  const bool is_indexed =
      block_count_++ % blocks_per_entry_ == 0 && restart_prefix_size <= default_block_size;
  if (is_indexed) {
    copy_key();
    const std::size_t group =
        column_size + (group_size_ == nullptr ? key_.size() : group_size_(key_));
    const std::string_view key =
        key_copy_.view().substr(0, std::min(group, RunIndexEntry::max_key_size));
    run_.index.push_back({std::string(key), run_.size + segment_.size()});
  }
  const std::string_view restart_prefix =
      key_copy_.view().substr(0, is_indexed ? restart_prefix_size : 0);
  block_start_ = segment_.size();
  block_limit_ = block_start_ + restart_prefix.size() + default_block_size;
  char* const header = segment_.ensure_capacity(sizeof(BlockHeader));
  store(header, BlockHeader{0, static_cast<std::uint32_t>(restart_prefix.size()), 0});
  segment_.set_end(header + sizeof(BlockHeader));
  segment_.append(restart_prefix);
}

void RunWriter::end_block() {
  if (std::exchange(block_limit_, 0) == 0) return;
  const std::size_t size = segment_.size() - block_start_;
  store(segment_.data() + block_start_, static_cast<std::uint32_t>(size - sizeof(BlockHeader)));
  max_block_size_ = std::max(max_block_size_, size);
}

void RunWriter::end_segment() {
  const Segment& segment =
      run_.segments.emplace_back(store_.add_segment(segment_.data(), segment_.size()));
  if (segment.memory == nullptr) run_.max_spilled_block_size = max_block_size_;
  run_.size += segment.size;
  segment_.clear();
}

Run RunWriter::finish() {
  end_block();
  if (segment_.size() != 0) end_segment();
  return std::move(run_);
}

}  // namespace millrace

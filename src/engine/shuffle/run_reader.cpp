#include "engine/shuffle/run_reader.h"

#include <algorithm>

#include "base/workers.h"

namespace millrace {

bool KeyBound::compare(std::string_view key) {
  common_size_ = std::ranges::mismatch(key, bound_).in1 - key.begin();
  return !precedes(key, bound_, common_size_);
}

RunReader::RunReader(RunStore& store, const Run& run, const KeyRange& range,
                     const std::stop_token& stop, char* memory)
    : key_(memory),
      end_(range.end),
      store_(&store),
      run_(&run),
      range_(&range),
      stop_(&stop),
      block_buffer_(memory + run.max_key_size + PaddedView::padding),
      position_(find_restart_offset(range.first)),
      end_position_(range.end.empty() ? run.size : find_restart_offset(range.end)) {}

/// Returns the offset of the last indexed block whose first key is less than `key`.
std::uint64_t RunReader::find_restart_offset(std::string_view key) const {
  const auto entry = std::ranges::lower_bound(run_->index, key, {}, &RunIndexEntry::key);
  return entry == run_->index.begin() ? 0 : std::prev(entry)->position;
}

OffsetValueCode RunReader::first() {
  KeyBound start(range_->first);
  for (OffsetValueCode code = next();; code = next()) {
    if (code == end_of_run_code) return end_of_run_code;
    const std::size_t shared_size = get_code_column(code) * column_size;
    if (start.is_reached_by(key(), shared_size)) break;
  }
  return make_code(0, key());
}

bool RunReader::next_block() {
  if (position_ == run_->size) return false;
  check_stop(*stop_);
  while (position_ >= segment_position_ + run_->segments[segment_].size) {
    segment_position_ += run_->segments[segment_++].size;
  }
  const Segment& segment = run_->segments[segment_];
  const std::size_t offset = position_ - segment_position_;
  const char* const block =
      segment.memory != nullptr ? segment.memory + offset : failure_.guard([&] {
        return store_->read_block(segment, offset, block_buffer_, run_->max_spilled_block_size);
      });
  const auto header = load<BlockHeader>(block);
  const char* const restart_prefix = block + sizeof header;
  if (key_size_ == 0) {
    std::memcpy(key_, restart_prefix, header.restart_prefix_size);
    key_size_ = header.restart_prefix_size;
  }
  next_ = restart_prefix + header.restart_prefix_size;
  block_end_ = restart_prefix + header.size;
  may_exceed_range_ = position_ >= end_position_;
  position_ += sizeof header + header.size;
  return true;
}

}  // namespace millrace

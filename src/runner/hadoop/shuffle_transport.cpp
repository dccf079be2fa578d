#include "runner/hadoop/shuffle_transport.h"

#include <array>
#include <cstring>

#include <millrace/buffer.h>

#include "base/messages.h"
#include "base/numbers.h"
#include "engine/shuffle/merger.h"
#include "runner/hadoop/frame.h"

namespace millrace::hadoop {
namespace {

constexpr std::size_t block_size = 256 * kib;
constexpr std::size_t stream_label_size = 2 * size_bytes;

class StreamWriter {
 public:
  StreamWriter(unsigned partition, std::size_t source,
               const std::function<void(const LabelledBlock&)>& emit)
      : emit_(emit) {
    append_size(block_.label, partition);
    append_size(block_.label, source);
  }

  void write(PairCursor& pairs) {
    while (pairs.next()) {
      const std::array sizes = {static_cast<std::uint32_t>(pairs.key.size()),
                                static_cast<std::uint32_t>(pairs.value.size())};
      append({reinterpret_cast<const char*>(sizes.data()), Pair::header});
      append(pairs.key);
      append(pairs.value);
    }
    if (!block_.bytes.empty()) flush();
  }

 private:
  void append(std::string_view bytes) {
    while (block_.bytes.size() + bytes.size() >= block_size) {
      const std::size_t remaining_capacity = block_size - block_.bytes.size();
      block_.bytes.append(bytes.substr(0, remaining_capacity));
      bytes.remove_prefix(remaining_capacity);
      flush();
    }
    block_.bytes.append(bytes);
  }

  void flush() {
    block_.label.resize(stream_label_size);
    append_size(block_.label, blocks_++);
    emit_(block_);
    block_.bytes.clear();
  }

  const std::function<void(const LabelledBlock&)>& emit_;
  LabelledBlock block_;
  std::size_t blocks_ = 0;
};

/// Gives the pairs of one stream, and after `next_stream` those of the next.
class StreamReader final : public PairCursor {
 public:
  explicit StreamReader(const std::function<std::optional<LabelledBlock>()>& next_block)
      : next_block_(next_block), lookahead_(next_block()) {}

  bool next_stream() {
    if (!lookahead_) return false;
    stream_ = lookahead_->label.substr(0, stream_label_size);
    blocks_ = 0;
    return true;
  }

  bool next() override {
    if (!fill_to(1)) return false;
    if (!fill_to(Pair::header)) throw_corrupt();
    const auto sizes = detail::load<std::array<std::uint32_t, 2>>(bytes_.data() + used_);
    if (!fill_to(Pair::header + sizes[0] + sizes[1])) throw_corrupt();
    const Pair pair = Pair::at(bytes_.data() + used_);
    key = pair.key;
    value = pair.value;
    used_ = pair.end() - bytes_.data();
    return true;
  }

 private:
  bool fill_to(std::size_t size) {
    while (bytes_.size() - used_ < size) {
      if (!lookahead_ || !lookahead_->label.starts_with(stream_)) return false;
      if (load_size(lookahead_->label.data() + stream_label_size) != blocks_++) throw_corrupt();
      if (used_ != 0) std::memmove(bytes_.data(), bytes_.data() + used_, bytes_.size() - used_);
      bytes_.truncate(bytes_.size() - std::exchange(used_, 0));
      bytes_.append(lookahead_->bytes);
      lookahead_ = next_block_();
    }
    return true;
  }

  [[noreturn]] static void throw_corrupt() {
    fail(Error::Kind::input, "a block of map output was lost or repeated in Hadoop's shuffle");
  }

  const std::function<std::optional<LabelledBlock>()>& next_block_;
  std::optional<LabelledBlock> lookahead_;
  std::string stream_;
  std::size_t blocks_ = 0;
  Buffer bytes_;
  std::size_t used_ = 0;
};

void merge_to_fan_in(SortedRuns& runs) {
  while (runs.merge_smallest_runs()) {
  }
}

}  // namespace

void send_runs(JobState& job, SortedRuns& runs, std::size_t source, const std::stop_token& stop,
               const std::function<void(const LabelledBlock&)>& emit) {
  merge_to_fan_in(runs);
  AnonymousMapping memory;
  Merger merger(job.runs, runs.all(), {partition_prefix(0), {}}, stop, memory);
  while (const auto partition = merger.next_partition()) {
    merger.select_partition(*partition);
    StreamWriter(*partition, source, emit).write(merger);
  }
}

void receive_runs(SortedRuns& runs, unsigned partition,
                  const std::function<std::optional<LabelledBlock>()>& next) {
  for (StreamReader reader(next); reader.next_stream();) {
    runs.add(false, [&](const Collector::Visit& visit) { visit(partition, reader); });
    if (runs.exceeds_max_fan_in()) runs.merge_smallest_runs();
  }
  merge_to_fan_in(runs);
}

}  // namespace millrace::hadoop

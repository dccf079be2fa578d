// Counting by group. A key is an encoded group followed by a term, as Codec encodes a pair of
// strings, so keys sort by group and then by term. It is typed as one string, which the engine
// aggregates fastest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include <millrace/buffer.h>
#include <millrace/codec.h>
#include <millrace/mapper.h>

#include "jobs/count/mappers.h"
#include "jobs/count/rows.h"

namespace millrace::jobs {

/// Extracts terms as TermExtractor does, and prefixes each with its document's group.
class GroupedTermExtractor : public TermExtractor {
 public:
  void setup(TaskContext& context) {
    TermExtractor::setup(context);
    groups_by_file_ = context.config().flag(count_settings::group_by_file);
  }

 protected:
  template <class Callback>
  void for_each_term(const Lines& text, Callback on_key) {
    encode_group(text.document());
    const PaddedView prefix = prefix_.view();
    std::size_t key_count = 0;
    // Keys are built in batches: a load that closely follows the two stores of a key would stall.
    const auto flush = [&] {
      for (std::size_t index = 0, start = 0; index < key_count; start = key_ends_[index++]) {
        on_key(keys_.view().slice(start, key_ends_[index] - start));
      }
      key_count = 0;
      keys_.clear();
    };
    TermExtractor::for_each_term(text, [&](Word term) {
      char* const key = keys_.ensure_capacity(prefix.size() + term.size());
      keys_.set_end(copy_padded(copy_padded(key, prefix), term));
      key_ends_[key_count++] = keys_.size();
      if (keys_.size() >= batch_bytes) flush();
    });
    flush();
  }

 private:
  static constexpr std::size_t batch_bytes = 2048;

  /// Returns the end of the copy. A fixed size avoids a branch on the length of most strings.
  static char* copy_padded(char* destination, PaddedView text) {
    constexpr std::size_t fixed_size = 32;
    std::memcpy(destination, text.data(), fixed_size);
    if (text.size() > fixed_size) text.copy(destination, text.size());
    return destination + text.size();
  }

  void encode_group(const Document& document);

  bool groups_by_file_ = false;
  Buffer prefix_;
  Buffer keys_;
  std::vector<std::size_t> key_ends_ = std::vector<std::size_t>(batch_bytes);
};

struct GroupedCountMapper : Mapper<std::string_view, std::uint64_t>, GroupedTermExtractor {
  void map(const Lines& text, Context& context) {
    for_each_term(text, [&context](PaddedView key) { context.write(key, 1); });
  }
};

/// Assigns all rows of a group to one part file.
class GroupPartitioner : public Partitioner<std::string_view> {
 public:
  unsigned partition(std::string_view key, unsigned partitions) {
    return HashPartitioner<std::string_view>::partition(decoder_.read<GroupedTerm>(key).first,
                                                        partitions);
  }

 private:
  Decoder decoder_;
};

/// The same for the keys of DocumentMapper.
class GroupedDocumentPartitioner : public Partitioner<TermInDocument> {
 public:
  unsigned partition(const TermInDocument& key, unsigned partitions) {
    return partitioner_.partition(key.group, partitions);
  }

 private:
  GroupPartitioner partitioner_;
};

}  // namespace millrace::jobs

#include "engine/shuffle/hash_merge.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "engine/shuffle/simd/hash_keys.h"

namespace millrace {
namespace {

struct BucketExtent {
  std::uint32_t start;
  std::uint32_t end;
};

using BucketIndex = std::array<BucketExtent, HashRuns::bucket_count>;

std::string_view get_records(const char* run, std::size_t bucket) {
  const auto extent = load<BucketExtent>(run + bucket * sizeof(BucketExtent));
  return {run + extent.start, run + extent.end};
}

/// Copies `key` and returns its new end. It overwrites at most `key_chunk_size` bytes after that.
char* copy_key(char* out, std::string_view key) {
  if (key.size() > max_chunked_key_size) return std::ranges::copy(key, out).out;
  for_each_chunk(std::max(key.size(), key_chunk_size), [&](std::size_t offset) {
    std::memcpy(out + offset, key.data() + offset, key_chunk_size);
  });
  return out + key.size();
}

void parse_records(std::string_view records, const detail::AggregatorSpec& spec,
                   const std::function<void(const TokenBatch&)>& visit) {
  std::array<std::uint32_t, 2 * AggregationRows::batch_size> offsets;
  alignas(8) std::array<char, 8 * AggregationRows::batch_size> values;
  const std::size_t stride = AggregationRows::align_size(spec.value_size);
  const std::size_t max_count = values.size() / stride;
  for (const char* in = records.begin(); in != records.end();) {
    const char* const text = in;
    std::size_t count = 0;
    for (; count < max_count && in != records.end(); ++count) {
      const std::size_t key_size = read_varint(in);
      offsets[2 * count] = in - text;
      in += key_size;
      offsets[2 * count + 1] = in - text;
      if (spec.sums_u64) {
        store<std::uint64_t>(&values[count * stride], read_varint(in));
      } else {
        std::memcpy(&values[count * stride], in, spec.value_size);
        in += spec.value_size;
      }
    }
    visit({text, std::span(offsets).first(2 * count), values.data(), stride});
  }
}

}  // namespace

bool HashRuns::try_add(AggregationHashTable& table) {
  if (is_store_full_) return false;
  const AggregationRows rows = table.rows();
  const auto get_count = [&](std::uint32_t reference) {
    return load<std::uint64_t>(rows.raw_value(reference));
  };
  const bool has_counts = spec_.sums_u64;
  const std::size_t value_size = spec_.value_size;

  // The first pass finds each row's bucket, and each bucket's size.
  std::uint32_t* const row_buckets = table.get_scratch_space().data();
  std::array<std::uint32_t, bucket_count> sizes{};
  std::array<std::uint32_t, bucket_count> row_sizes{};
  std::uint32_t* next_bucket = row_buckets;
  rows.for_each_batch([&](std::span<const std::uint32_t> references, const PackedKey* heads) {
    std::array<std::uint32_t, AggregationRows::batch_size> buckets;
    simd::hash_keys_to_slots(heads, references.size(), simd::HashFamily::buckets, bucket_count,
                             buckets.data());
    for (std::size_t i = 0; i < references.size(); ++i) {
      const std::size_t key_size = rows.key(references[i]).size();
      sizes[buckets[i]] += get_varint_size(key_size) + key_size +
                           (has_counts ? get_varint_size(get_count(references[i])) : value_size);
      row_sizes[buckets[i]] += rows.row_size(references[i]);
    }
    next_bucket = std::copy_n(buckets.begin(), references.size(), next_bucket);
  });
  BucketIndex index;
  std::uint32_t run_size = sizeof index;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    index[bucket] = {run_size, run_size};
    if (sizes[bucket] != 0) run_size += sizes[bucket] + key_chunk_size;
  }
  char* const run = store_->try_allocate(run_size);
  is_store_full_ = run == nullptr;
  if (is_store_full_) return false;

  next_bucket = row_buckets;
  rows.for_each([&](std::uint32_t reference) {
    std::uint32_t& end = index[*next_bucket++].end;
    const std::string_view key = rows.key(reference);
    __builtin_prefetch(run + end + 128);
    char* out = copy_key(write_varint(run + end, key.size()), key);
    out = has_counts ? write_varint(out, get_count(reference))
                     : std::copy_n(rows.raw_value(reference), value_size, out);
    end = out - run;
  });
  store(run, index);
  std::ranges::transform(row_bytes_, row_sizes, row_bytes_.begin(), std::plus());
  runs_.push_back(run);
  record_count_ += table.size();
  table.clear();
  return true;
}

void HashRuns::for_each_batch(const std::function<void(const TokenBatch&)>& visit) const {
  for (const char* const run : runs_) {
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket)
      parse_records(get_records(run, bucket), spec_, visit);
  }
}

std::vector<BucketRange> HashRuns::split_into_ranges(std::span<const HashRuns* const> sources,
                                                     std::size_t max_row_bytes) {
  std::vector<BucketRange> ranges;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    std::size_t bytes = 0;
    for (const HashRuns* const source : sources) bytes += source->row_bytes_[bucket];
    if (bytes == 0) continue;
    if (ranges.empty() || ranges.back().row_bytes + bytes > max_row_bytes)
      ranges.push_back({.first = bucket});
    ranges.back().end = bucket + 1;
    ranges.back().row_bytes += bytes;
  }
  return ranges;
}

void HashRuns::merge_range(std::span<const HashRuns* const> sources, const BucketRange& range,
                           Buffer& scratch, AggregationHashTable& table) {
  // A run has few records in the range. Concatenating them fills the batches.
  scratch.clear();
  for (const HashRuns* const source : sources) {
    for (const char* const run : source->runs_) {
      for (std::size_t bucket = range.first; bucket < range.end; ++bucket)
        scratch.append(get_records(run, bucket));
    }
  }
  LongPairs long_pairs;
  parse_records(scratch.view(), sources.front()->spec_, [&](const TokenBatch& tokens) {
    if (!table.try_aggregate_short(tokens, long_pairs) ||
        !table.try_aggregate_long(long_pairs.get_filled()))
      throw std::logic_error("a bucket range exceeds the capacity of the merged table");
  });
}

bool UnsortedPairs::next() {
  if (reference_ == rows_.end()) return false;
  key = rows_.key(reference_);
  value = rows_.value(reference_);
  reference_ = rows_.get_next(reference_);
  return true;
}

}  // namespace millrace

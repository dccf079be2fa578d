// The second job of a ranked count. It sorts words by descending count, and can keep the top k.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <string_view>
#include <utility>
#include <vector>

#include <millrace/job.h>

#include "jobs/count/rows.h"
#include "jobs/count/settings.h"
#include "jobs/top_k_heap.h"

namespace millrace::jobs {

/// The count, negated so that the highest sorts first, and the word to break ties.
using RankKey = std::pair<std::int64_t, std::string_view>;

/// The value is the number of documents.
struct RankMapper : Mapper<RankKey, std::uint64_t> {
  static void map(std::string_view word, const TermStats& stats, Context& context) {
    context.write({-static_cast<std::int64_t>(stats.count), word}, stats.document_count);
  }
};

/// Assigns each word to the same partition as Hadoop's HashPartitioner.
struct WordPartitioner : Partitioner<RankKey> {
  static unsigned partition(const RankKey& rank, unsigned partitions) {
    return HashPartitioner<std::string_view>::partition(rank.second, partitions);
  }
};

class RankReducer : public Reducer<RankKey, std::uint64_t, std::string_view, None> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context) { output_.setup(context.config()); }

  void reduce(const RankKey& rank, Values& document_counts, Context& context) {
    output_.write({rank.second, static_cast<std::uint64_t>(-rank.first), *document_counts.begin()},
                  context);
  }

 private:
  CountRowOutput output_;
};

/// An Output of TermStatsReducer for `make_top_job`. It drops a word once the task has written k
/// higher counts, which is cheaper than passing the word to TopMapper.
class TopCandidateOutput {
 public:
  using Value = TermStats;

  void setup(const Config& config) { top_ = config.integer(count_settings::top, 0); }

  void write(std::string_view key, const CountRow& row,
             Context<std::string_view, TermStats>& context) {
    if (row.count < min_count_) return;
    TermStatsOutput::write(key, row, context);
    if (row.count == min_count_ || top_ > max_tracked_count) return;
    highest_counts_.push(row.count);
    if (highest_counts_.size() > top_) highest_counts_.pop();
    if (highest_counts_.size() == top_) min_count_ = highest_counts_.top();
  }

 private:
  static constexpr std::size_t max_tracked_count = 10'000;

  std::size_t top_ = 0;
  std::uint64_t min_count_ = 0;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> highest_counts_;
};

/// Writes only the top k of its words, so that the whole vocabulary is never sorted.
class TopMapper : public Mapper<RankKey, std::uint64_t> {
 public:
  void setup(Context& context) {
    heap_ = TopKHeap(context.config().integer(count_settings::top, 0));
  }

  void map(std::string_view word, const TermStats& stats, Context& context) {
    if (!heap_.would_retain(word, stats.count)) return;
    // A word that would make the heap large goes to the shuffle, which obeys the memory budget.
    if (word.size() > max_word_size || heap_.get_unsorted().size() == max_heap_size) {
      return RankMapper::map(word, stats, context);
    }
    heap_.push(word, stats);
  }

  void cleanup(Context& context) const {
    for (const auto& [word, stats] : heap_.get_unsorted()) RankMapper::map(word, stats, context);
  }

 private:
  static constexpr std::size_t max_word_size = 128;
  static constexpr std::size_t max_heap_size = 10'001;

  TopKHeap heap_;
};

class TopReducer : public RankReducer {
 public:
  static constexpr bool independent_keys = false;

  void setup(Context& context) {
    RankReducer::setup(context);
    remaining_rows_ = context.config().integer(count_settings::top, 0);
  }

  void reduce(const RankKey& rank, Values& document_counts, Context& context) {
    if (remaining_rows_-- > 0) RankReducer::reduce(rank, document_counts, context);
  }

 private:
  std::int64_t remaining_rows_ = 0;
};

/// A reducer receives all the terms of one group, in order of rank.
using GroupRankKey = Ordered<std::string_view, RankKey>;

/// The value is the number of documents.
class GroupRankMapper : public Mapper<GroupRankKey, std::uint64_t> {
 public:
  void map(std::string_view key, const TermStats& stats, Context& context) {
    const auto [group, term] = decoder_.read<GroupedTerm>(key);
    context.write({group, {-static_cast<std::int64_t>(stats.count), term}}, stats.document_count);
  }

 private:
  Decoder decoder_;
};

class GroupRankReducer : public Reducer<GroupRankKey, std::uint64_t, std::string_view, None> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context) {
    output_.setup(context.config());
    max_row_count_ = context.config().integer(count_settings::top, 0);
  }

  void reduce(std::string_view group, Values& document_counts, Context& context) {
    std::uint64_t row_count = 0;
    for (const std::uint64_t document_count : document_counts) {
      const auto [negated_count, term] = document_counts.order();
      output_.write({term, static_cast<std::uint64_t>(-negated_count), document_count, group},
                    context);
      if (++row_count == max_row_count_) return;
    }
  }

 private:
  CountRowOutput output_;
  std::uint64_t max_row_count_ = 0;  ///< 0 means no limit.
};

inline auto make_group_ranking_job() {
  return job<GroupRankMapper>().reducer<GroupRankReducer>();
}

inline auto make_ranking_job() {
  return job<RankMapper>().partitioner<WordPartitioner>().reducer<RankReducer>();
}

inline auto make_top_job() {
  return job<TopMapper>().reducer<TopReducer>().reducers(1);
}

}  // namespace millrace::jobs

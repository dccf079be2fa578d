#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <millrace/context.h>
#include <millrace/phrases.h>

#include "jobs/screen/listed_phrases.h"

namespace millrace::jobs {

/// The base of the mappers of `screen`. They search blocks that may be cut at any offset.
class MatchingMapper {
 public:
  void setup(TaskContext& context);

  static std::size_t cut(std::string_view text) { return text.size(); }
  std::size_t margin() const { return phrases_->margin(); }

 protected:
  using Order = PhraseFinder::Order;

  /// As PhraseFinder::find_in_slices, but it also searches `Document::rendered`. The slices of both
  /// readings then have a locator, and a hit that is in both is passed once, as rendered. Flags the
  /// document and adds to the job's counters. Returns the number of hits.
  std::uint64_t find_hits(const Lines& text, Order order, TaskContext& context,
                          const PhraseFinder::HitsCallback& on_hits);

  const Phrases& phrases() const { return *phrases_; }

 private:
  void find_in_both_readings(const Lines& written, const PhraseFinder::HitsCallback& on_hits);

  const Phrases* phrases_ = nullptr;
  std::optional<PhraseFinder> finder_;
  Counter hit_counter_;
  std::optional<Counter> loose_hit_counter_;
};

}  // namespace millrace::jobs

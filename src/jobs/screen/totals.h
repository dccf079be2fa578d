// The job that counts hits by term, category or document.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include <millrace/job.h>
#include <millrace/screen.h>

#include "jobs/row_output.h"
#include "jobs/screen/matching_mapper.h"

template <>
struct millrace::Codec<millrace::HitTotalRow>
    : Fields<&HitTotalRow::hit_count, &HitTotalRow::kept_values, &HitTotalRow::name> {};

namespace millrace::jobs {

/// Either 0, 0 and a term or category, or a document's file index plus 1, record and name. Document
/// keys are shuffled for any value of `by`, so that a document of many blocks is flagged once.
using TotalKey = std::tuple<std::uint64_t, std::uint64_t, std::string_view>;

/// Writes `hit_count` for the term or for each of its categories. Does nothing for By::document.
void write_term_total(const Phrases& phrases, ScreenOptions::By by, std::uint32_t term_id,
                      std::uint64_t hit_count, Context<TotalKey, std::uint64_t>& context);

class TotalsMapper : public Mapper<TotalKey, std::uint64_t>, public MatchingMapper {
 public:
  void setup(Context& context);
  void map(Lines text, Context& context);
  void cleanup(Context& context);

 private:
  struct CacheSlot {
    std::uint32_t term_id = 0;
    std::uint32_t hit_count = 0;
  };

  void count_terms(std::span<const Hit> hits, Context& context);
  void flush_slot(CacheSlot& slot, Context& context) const;

  ScreenOptions::By by_ = {};
  Counter flagged_counter_;

  /// A direct-mapped cache of counts by term id, which avoids hashing the name of each hit.
  std::vector<CacheSlot> cache_;
};

class TotalsReducer : public Reducer<TotalKey, std::uint64_t, std::string_view, None> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context);
  void reduce(const TotalKey& key, Values& counts, Context& context);

 private:
  RowOutput output_;
  Counter flagged_counter_;
  bool is_by_document_ = false;
};

}  // namespace millrace::jobs

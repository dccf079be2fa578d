// Totals by term or category from PositionDeltas, for a job whose report needs those in any case.
#pragma once

#include <cstdint>
#include <string>

#include <millrace/job.h>

#include "jobs/screen/position_resolver.h"
#include "jobs/screen/settings.h"
#include "jobs/screen/totals.h"

namespace millrace::jobs {

/// Writes the same pairs as a TotalsMapper.
class HitTotalsReducer : public Reducer<DeltaKey, DeltaBatch, TotalKey, std::uint64_t> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context) {
    resolver_.setup(context);
    by_ = screen_settings::get_by(context.config());
  }

  void reduce(const DocumentKey& document, Values& batches, Context& context) {
    resolver_.for_each_hit(document, batches, [&](const PositionDelta& hit) {
      write_term_total(resolver_.phrases(), by_, hit.index, 1, context);
    });
  }

  void cleanup(Context& /*context*/) { resolver_.cleanup(); }

 private:
  PositionResolver resolver_;
  ScreenOptions::By by_ = {};
};

struct HitTotalsMapper : Mapper<TotalKey, std::uint64_t> {
  static void map(const TotalKey& key, std::uint64_t hit_count, Context& context) {
    context.write(key, hit_count);
  }
};

}  // namespace millrace::jobs

#include "jobs/screen/totals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <utility>

#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"
#include "jobs/whole_document.h"

namespace millrace::jobs {

void write_term_total(const Phrases& phrases, ScreenOptions::By by, std::uint32_t term_id,
                      std::uint64_t hit_count, Context<TotalKey, std::uint64_t>& context) {
  if (by == ScreenOptions::By::term) context.write({0, 0, phrases.term(term_id)}, hit_count);
  if (by != ScreenOptions::By::category) return;
  for (const std::string& category : phrases.categories(term_id)) {
    context.write({0, 0, category}, hit_count);
  }
}

void TotalsMapper::setup(Context& context) {
  constexpr std::size_t max_cache_slots = std::size_t{1} << 17;
  MatchingMapper::setup(context);
  by_ = screen_settings::get_by(context.config());
  flagged_counter_ = context.counter(screen_counters::flagged_documents);
  if (by_ == ScreenOptions::By::document) return;
  cache_.resize(std::min(std::bit_ceil(phrases().size()), max_cache_slots));
  for (std::uint32_t index = 0; index < cache_.size(); ++index) cache_[index].term_id = index;
}

void TotalsMapper::map(Lines text, Context& context) {
  const bool is_by_document = by_ == ScreenOptions::By::document;
  const std::uint64_t hit_count =
      find_hits(text, Order::any, context, [&](const Lines& /*slice*/, std::span<const Hit> hits) {
        if (!is_by_document) count_terms(hits, context);
      });
  if (hit_count == 0) return;
  if (!is_by_document && is_whole_document(text)) return ++flagged_counter_;
  const Document& document = text.document();
  context.write({document.file + 1, document.record, is_by_document ? document.name() : ""},
                hit_count);
}

void TotalsMapper::cleanup(Context& context) {
  for (CacheSlot& slot : cache_) flush_slot(slot, context);
}

void TotalsMapper::count_terms(std::span<const Hit> hits, Context& context) {
  for (const Hit& hit : hits) {
    CacheSlot& slot = cache_[hit.term & (cache_.size() - 1)];
    if (slot.term_id != hit.term || slot.hit_count == UINT32_MAX) {
      flush_slot(slot, context);
      slot.term_id = hit.term;
    }
    ++slot.hit_count;
  }
}

void TotalsMapper::flush_slot(CacheSlot& slot, Context& context) const {
  if (slot.hit_count == 0) return;
  write_term_total(phrases(), by_, slot.term_id, std::exchange(slot.hit_count, 0), context);
}

void TotalsReducer::setup(Context& context) {
  get_listed_phrases(context);  // Validates the lists even if there is no input, and so no mapper.
  output_.setup(context.config(), screen_settings::format,
                make_screen_schema(context.config(), false));
  flagged_counter_ = context.counter(screen_counters::flagged_documents);
  is_by_document_ = screen_settings::get_by(context.config()) == ScreenOptions::By::document;
}

void TotalsReducer::reduce(const TotalKey& key, Values& counts, Context& context) {
  const auto& [file_number, record, name] = key;
  const bool is_document = file_number != 0;
  if (is_document) ++flagged_counter_;
  if (is_document != is_by_document_) return;
  HitTotalRow row{name};
  for (const std::uint64_t count : counts) row.hit_count += count;
  output_.write(row, std::array<RowCell, 2>{row.name, row.hit_count}, context);
}

}  // namespace millrace::jobs

#include "jobs/screen/matching_mapper.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "jobs/screen/position_delta.h"
#include "jobs/screen/settings.h"

namespace millrace::jobs {
namespace {

/// Locates ascending offsets of a whole document that is as written.
class WrittenTextLocator final : public SourceLocator {
 public:
  explicit WrittenTextLocator(PaddedView text) : text_(text) {}

  SourcePosition locate(std::uint64_t offset) const override {
    const std::size_t start = std::exchange(offset_, offset);
    return position_ =
               PositionDelta::measure(text_.slice(start, offset - start)).apply_to(position_);
  }

 private:
  PaddedView text_;
  mutable std::size_t offset_ = 0;
  mutable SourcePosition position_;
};

}  // namespace

void MatchingMapper::setup(TaskContext& context) {
  phrases_ = &get_listed_phrases(context);
  finder_.emplace(*phrases_);
  hit_counter_ = context.counter(screen_counters::hits);
  if (context.config().flag(screen_settings::loose)) {
    loose_hit_counter_ = context.counter(screen_counters::loose_hits);
  }
}

std::uint64_t MatchingMapper::find_hits(const Lines& text, Order order, TaskContext& context,
                                        const PhraseFinder::HitsCallback& on_hits) {
  std::uint64_t hit_count = 0;
  const auto count_hits = [&](const Lines& slice, std::span<const Hit> hits) {
    hit_count += hits.size();
    if (loose_hit_counter_) *loose_hit_counter_ += std::ranges::count(hits, true, &Hit::loose);
    on_hits(slice, hits);
  };
  if (text.document().rendered == nullptr) {
    finder_->find_in_slices(text, order, std::cref(count_hits));
  } else {
    find_in_both_readings(text, std::cref(count_hits));
  }
  hit_counter_ += hit_count;
  if (hit_count != 0) context.flag_document();
  return hit_count;
}

void MatchingMapper::find_in_both_readings(const Lines& written,
                                           const PhraseFinder::HitsCallback& on_hits) {
  using LocatedTerm = std::pair<SourcePosition, std::uint32_t>;
  const auto identify_hit = [](const SourceLocator& locator, const Lines& slice, const Hit& hit) {
    return LocatedTerm(locator.locate(slice.offset() + hit.begin), hit.term);
  };
  const Lines& rendered = *written.document().rendered;
  std::vector<LocatedTerm> rendered_hits;
  finder_->find_in_slices(
      rendered, Order::by_position, [&](const Lines& slice, std::span<const Hit> hits) {
        for (const Hit& hit : hits) {
          rendered_hits.push_back(identify_hit(*rendered.document().locator, slice, hit));
        }
        on_hits(slice, hits);
      });
  std::ranges::sort(rendered_hits);

  // Each locator moves only forward, so `on_hits` gets its own.
  const WrittenTextLocator filter_locator(written);
  const WrittenTextLocator callback_locator(written);
  Document document = written.document();
  document.locator = &callback_locator;
  std::vector<Hit> new_hits;
  finder_->find_in_slices({written, document, 0, {}}, Order::by_position,
                          [&](const Lines& slice, std::span<const Hit> hits) {
                            new_hits.clear();
                            for (const Hit& hit : hits) {
                              if (!std::ranges::binary_search(
                                      rendered_hits, identify_hit(filter_locator, slice, hit))) {
                                new_hits.push_back(hit);
                              }
                            }
                            on_hits(slice, new_hits);
                          });
}

}  // namespace millrace::jobs

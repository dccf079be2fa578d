#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <millrace/buffer.h>

#include "jobs/row_output.h"
#include "jobs/screen/matching_mapper.h"
#include "jobs/screen/position_delta.h"
#include "jobs/screen/snippet.h"

namespace millrace::jobs {

/// Writes a PositionDelta for each hit, and for the name of each document that needs a row.
class HitMapper : public Mapper<DeltaKey, DeltaBatch>, public MatchingMapper {
 public:
  void setup(Context& context);
  void map(Lines text, Context& context);

  std::size_t margin() const { return MatchingMapper::margin() + snippet_.get_margin(); }

 private:
  void write_unread_inputs(Context& context);
  void add_document(const Document& document, Context& context);
  void add_written_hits(const Lines& slice, std::span<const Hit> hits, Context& context);
  void add_located_hits(const Lines& slice, std::span<const Hit> hits, Context& context);

  /// Completes `delta`, which leads to `hit`, and adds it.
  void add_hit(const Lines& slice, const Hit& hit, PositionDelta delta);
  void format_cells(const Hit& hit);
  void add_delta(const PositionDelta& delta) { Codec<PositionDelta>::encode(delta, batch_, false); }

  /// Writes the batch under `key_`, and increments that key's sequence number.
  void flush_batch(Context& context);

  RowOutput hit_output_;  ///< It has a writer only if hits are written as text.
  bool keeps_snippets_ = false;
  bool shows_match_kind_ = false;
  bool shows_replacements_ = false;
  std::uint64_t remaining_clean_count_ = 0;  ///< How many more clean documents need their name.

  DeltaKey key_;
  Buffer batch_;
  Snippet snippet_;
  std::string categories_;
  std::string cells_;
};

}  // namespace millrace::jobs

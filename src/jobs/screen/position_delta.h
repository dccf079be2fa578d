// A mapper does not know the line number at which its block starts, so it writes each hit's
// position relative to the previous one. A reducer receives a document's deltas in order, and sums
// them with a PositionResolver.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>

#include <millrace/job.h>
#include <millrace/text.h>

#include "jobs/excerpt.h"

namespace millrace::jobs {

/// Advances by `lines` and then by `columns`, and describes what is there.
struct PositionDelta {
  enum Kind : std::uint8_t {
    advance,
    restart,  ///< Advances from the start of the document instead.
    document_name,
    unread_name,
    kept_value,
    strict_hit,
    loose_hit,
  };

  /// Returns the delta from the start of `text` to its end. Neither may lie inside a CRLF.
  static PositionDelta measure(PaddedView text) {
    const auto column_count = std::ranges::count_if(get_last_line(text), starts_character);
    return {.lines = count_line_ends(text), .columns = static_cast<std::uint64_t>(column_count)};
  }

  SourcePosition apply_to(SourcePosition position) const {
    if (kind == restart) position = {};
    return {position.line + lines, (lines == 0 ? position.column : 1) + columns};
  }

  std::uint8_t kind = advance;
  std::uint64_t lines = 0;
  std::uint64_t columns = 0;
  std::uint32_t index = 0;  ///< A hit's term id, or the index of a kept field.
  std::uint32_t match_begin = 0;
  std::uint32_t match_end = 0;
  std::string_view text = {};  ///< A name, a kept value, or a hit's snippet if a reducer needs it.

  /// A hit's row as text, from its term up to its kept values. Mappers format it, because one
  /// reducer writes all the rows of a document.
  std::string_view cells = {};
};

/// Consecutive PositionDeltas, each encoded by its Codec.
using DeltaBatch = std::string_view;

/// A document's file index and record.
using DocumentKey = std::pair<std::uint64_t, std::uint64_t>;

/// Text as written is ordered by 0, 0, the block's offset and a sequence number within the block.
/// A slice's offset would not sort correctly: it counts the bytes of repaired text, and so can
/// exceed the offset of the next block.
///
/// Extracted text need not be in the order of its source, so each hit is ordered by its line, its
/// column, its offset, and its size and term id.
using DeltaOrder = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>;

using DeltaKey = Ordered<DocumentKey, DeltaOrder>;

}  // namespace millrace::jobs

template <>
struct millrace::Codec<millrace::jobs::PositionDelta>
    : Fields<&jobs::PositionDelta::kind, &jobs::PositionDelta::lines, &jobs::PositionDelta::columns,
             &jobs::PositionDelta::index, &jobs::PositionDelta::match_begin,
             &jobs::PositionDelta::match_end, &jobs::PositionDelta::text,
             &jobs::PositionDelta::cells> {};

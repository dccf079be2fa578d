#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <millrace/document.h>

namespace millrace::phrases {

/// A copy of a text in which characters are replaced with stars, in rounds. Each round searches the
/// result of the previous round and masks the hits that it finds.
class MaskBuffer {
 public:
  /// `original` must remain valid until the next call.
  void reset(PaddedView original);

  /// Returns the text as masked so far. It is valid until the next call.
  PaddedView start_round();

  /// Masks `[begin, end)` of the current round's text, except for CR and LF. Within a round,
  /// `begin` must not decrease. Returns the offset in the original text that corresponds to
  /// `begin`, or to the end of an earlier range that overlaps it.
  std::size_t mask_range(std::size_t begin, std::size_t end);

  /// Returns the first run of replaced characters in `[begin, end)` of the original text, or an
  /// empty view at `end`.
  std::string_view find_masked_run(std::size_t begin, std::size_t end) const;

 private:
  std::size_t seek(std::size_t offset);

  PaddedView original_{nullptr, 0};
  /// As long as the original, or empty before the first `mask_range`. A masked character is a star
  /// followed by filler bytes.
  std::string aligned_;
  std::string compacted_;  ///< `aligned_` without its filler bytes.
  std::size_t aligned_cursor_ = 0;
  std::size_t compacted_cursor_ = 0;
};

}  // namespace millrace::phrases

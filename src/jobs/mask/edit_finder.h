#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <millrace/phrases.h>

#include "formats/source_map.h"

namespace millrace {

/// Finds the edits that hide the hits of a text. Not thread-safe.
class EditFinder {
 public:
  /// With `replaces`, a hit whose term has a replacement gets that instead of stars.
  EditFinder(const Phrases& phrases, bool replaces)
      : phrases_(phrases), finder_(phrases), replaces_(replaces && phrases.has_replacements()) {}

  /// Returns ordered, disjoint edits at offsets of the document, for both of its readings. The
  /// ranges of a document must be passed in order. A hit keeps those of its characters that are in
  /// `kept_punctuation`, unless it has no others.
  std::vector<Edit> find_edits(const Lines& text, std::string_view kept_punctuation);

 private:
  std::vector<Edit> find_in_one_reading(const Lines& text, std::string_view kept_punctuation);
  std::vector<Edit> find_replacements(const Lines& text);

  const Phrases& phrases_;
  PhraseFinder finder_;
  bool replaces_;
  std::uint64_t replaced_end_ = 0;  ///< Of the last replacement, which may be in the next range.
};

}  // namespace millrace

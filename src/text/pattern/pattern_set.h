#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/phrases.h>

#include "text/matcher/memory_account.h"
#include "text/pattern/factor_filter.h"
#include "text/pattern/pattern.h"

namespace millrace::patterns {

/// The patterns of a Phrases object. After `build_filter` it is immutable and thread-safe.
class PatternSet {
 public:
  struct Entry {
    std::uint32_t term_id;
    bool has_factors;  ///< If not, the pattern is searched in all the text.
    std::unique_ptr<const Pattern> pattern;
    std::unique_ptr<const Pattern> strict_pattern;  ///< In loose matching, it labels the hits.
  };

  explicit PatternSet(Phrases::Matching matching) : matching_(matching) {}

  /// Returns `term_id`, or the id of an identical earlier pattern. Throws as `parse_pattern` does.
  std::uint32_t add(std::string_view pattern, std::uint32_t term_id,
                    phrases::MemoryAccount& memory);

  /// Must be called once, after the last `add`.
  void build_filter(phrases::MemoryAccount& memory);

  Phrases::Matching matching() const { return matching_; }
  const std::vector<Entry>& entries() const { return entries_; }
  bool empty() const { return entries_.empty(); }

  /// Requires `!empty()`.
  const FactorFilter& filter() const { return *filter_; }

 private:
  Phrases::Matching matching_;
  std::vector<Entry> entries_;
  std::map<std::string, std::uint32_t, std::less<>> term_ids_;
  std::vector<FactorFilter::Factor> factors_;
  std::optional<FactorFilter> filter_;
};

}  // namespace millrace::patterns

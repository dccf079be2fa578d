// The final check of a list, on its entries as they would be loaded. It needs no table of
// notations: whatever text most entries share is more likely a notation than a part of the terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "text/word_list/list_file.h"

namespace millrace {

class ResidualStructureCheck {
 public:
  void add_entry(const ListEntry& entry);

  /// Throws Error(input) if most of `entry_count` entries share leading or trailing punctuation, a
  /// numeric prefix or a repeated field. Entries that were not added share nothing.
  void validate(const ListFile& list, std::size_t entry_count) const;

  /// Returns whether most of `entry_count` entries start with a number, before different text.
  bool is_numbered(std::size_t entry_count) const;

 private:
  enum class Feature : std::uint8_t { prefix, suffix, number, first_field, last_field, last_word };

  struct Occurrences {
    FeatureCount entries;
    std::unordered_set<std::size_t> value_hashes;  ///< Of the first entries only.
  };

  void add_feature(Feature feature, char32_t character, const ListEntry& entry,
                   std::string_view value = {});
  void add_numeric_prefix(const ListEntry& entry);
  void add_fields(const ListEntry& entry);

  std::map<std::pair<Feature, char32_t>, Occurrences> features_;
  std::uint64_t previous_number_ = 0;
};

}  // namespace millrace

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/matcher/memory_account.h"

namespace millrace::phrases {

/// The original text, the categories and the replacement of each term, by term id. Terms that have
/// equal lists of categories share one copy of the list.
class TermNames {
 public:
  /// Assigns the next term id to a term with no categories.
  void add_term(std::string_view text, MemoryAccount& memory);
  void add_category(std::uint32_t term_id, std::string_view category, MemoryAccount& memory);

  /// Throws Error(input) if `replacement` is not UTF-8, or differs after folding from an earlier
  /// one.
  void set_replacement(std::uint32_t term_id, std::string_view replacement, MemoryAccount& memory);

  /// Must be called once, after the last `add_category` and before `get_categories`.
  void build_category_lists(MemoryAccount& memory);

  std::uint32_t size() const { return static_cast<std::uint32_t>(list_ids_.size()); }

  std::string_view get_text(std::uint32_t term_id) const {
    return {texts_.data() + text_offsets_[term_id], texts_.data() + text_offsets_[term_id + 1]};
  }

  std::span<const std::string> get_categories(std::uint32_t term_id) const {
    const std::uint32_t list_id = list_ids_[term_id];
    return {categories_.data() + list_offsets_[list_id],
            categories_.data() + list_offsets_[list_id + 1]};
  }

  std::string_view get_replacement(std::uint32_t term_id) const {
    const auto entry = replacements_.find(term_id);
    return entry == replacements_.end() ? std::string_view() : entry->second;
  }

  bool has_replacements() const { return !replacements_.empty(); }

 private:
  /// A category of a term other than its first. The id of a category is the id of the list that
  /// contains only that category.
  struct ExtraCategory {
    std::uint32_t term_id;
    std::uint32_t category_id;
  };

  void append_category(std::string_view category, MemoryAccount& memory);
  std::uint32_t end_list(MemoryAccount& memory);

  std::vector<char> texts_;
  std::vector<std::size_t> text_offsets_{0};
  std::vector<std::uint32_t> list_ids_;          ///< By term id. List 0 is empty.
  std::vector<std::size_t> list_offsets_{0, 0};  ///< Indexes into `categories_`.
  std::vector<std::string> categories_;          ///< All lists, concatenated.
  std::map<std::string, std::uint32_t, std::less<>> category_ids_;
  std::vector<ExtraCategory> extra_categories_;
  std::map<std::uint32_t, std::string> replacements_;  ///< By term id.
};

}  // namespace millrace::phrases

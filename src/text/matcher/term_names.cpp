#include "text/matcher/term_names.h"

#include <algorithm>
#include <utility>

#include <millrace/text.h>

#include "base/messages.h"
#include "base/unicode/utf8.h"

namespace millrace::phrases {

void TermNames::add_term(std::string_view text, MemoryAccount& memory) {
  memory.ensure_capacity(texts_, text.size());
  memory.ensure_capacity(text_offsets_);
  memory.ensure_capacity(list_ids_);
  texts_.insert(texts_.end(), text.begin(), text.end());
  text_offsets_.push_back(texts_.size());
  list_ids_.push_back(0);
}

void TermNames::add_category(std::uint32_t term_id, std::string_view category,
                             MemoryAccount& memory) {
  auto entry = category_ids_.find(category);
  if (entry == category_ids_.end()) {
    append_category(category, memory);
    memory.charge(MemoryAccount::node_overhead + sizeof *entry + category.size());
    entry = category_ids_.emplace(category, end_list(memory)).first;
  }
  if (list_ids_[term_id] == 0) {
    list_ids_[term_id] = entry->second;
  } else if (list_ids_[term_id] != entry->second) {
    memory.ensure_capacity(extra_categories_);
    extra_categories_.push_back({term_id, entry->second});
  }
}

void TermNames::set_replacement(std::uint32_t term_id, std::string_view replacement,
                                MemoryAccount& memory) {
  if (find_invalid_utf8(replacement) != std::string_view::npos) {
    fail(Error::Kind::input, "a replacement is not UTF-8");
  }
  if (replacement.size() > Phrases::max_term_size) {
    fail(Error::Kind::input, "a replacement is longer than {} bytes; shorten it",
         Phrases::max_term_size);
  }
  const auto entry = replacements_.find(term_id);
  if (entry == replacements_.end()) {
    memory.charge(MemoryAccount::node_overhead + sizeof *entry + 2 * replacement.size());
    replacements_.emplace(term_id, replacement);
  } else if (fold_case(entry->second) != fold_case(replacement)) {
    fail(Error::Kind::input, "the term '{}' has two replacements, '{}' and '{}'; remove one",
         escape_control_characters(get_text(term_id)), escape_control_characters(entry->second),
         escape_control_characters(replacement));
  }
}

void TermNames::build_category_lists(MemoryAccount& memory) {
  // The temporary buffer of stable_sort, and `last_term_ids`.
  memory.charge(extra_categories_.size() * sizeof(ExtraCategory) +
                list_offsets_.size() * sizeof(std::uint32_t));
  std::ranges::stable_sort(extra_categories_, {}, &ExtraCategory::term_id);
  std::vector<std::uint32_t> last_term_ids(list_offsets_.size(), size());  // By category id.

  std::map<std::vector<std::uint32_t>, std::uint32_t> ids_by_list;
  std::vector<std::uint32_t> list;
  for (auto extra = extra_categories_.begin(); extra != extra_categories_.end();) {
    const std::uint32_t term_id = extra->term_id;
    list.assign(1, list_ids_[term_id]);
    for (; extra != extra_categories_.end() && extra->term_id == term_id; ++extra) {
      if (std::exchange(last_term_ids[extra->category_id], term_id) == term_id) continue;
      memory.ensure_capacity(list);
      list.push_back(extra->category_id);
    }
    auto entry = ids_by_list.find(list);
    if (entry == ids_by_list.end()) {
      memory.charge(MemoryAccount::node_overhead + sizeof *entry + list.size() * sizeof list[0]);
      memory.ensure_capacity(categories_, list.size());  // Keeps the arguments below valid.
      for (const std::uint32_t id : list) append_category(categories_[list_offsets_[id]], memory);
      entry = ids_by_list.emplace(list, end_list(memory)).first;
    }
    list_ids_[term_id] = entry->second;
  }
}

void TermNames::append_category(std::string_view category, MemoryAccount& memory) {
  memory.ensure_capacity(categories_);
  memory.charge(2 * category.size());  // Twice the size covers the allocator's overhead.
  categories_.emplace_back(category);
}

/// Returns the id of a new list of the categories appended since the previous call.
std::uint32_t TermNames::end_list(MemoryAccount& memory) {
  memory.ensure_capacity(list_offsets_);
  list_offsets_.push_back(categories_.size());
  return static_cast<std::uint32_t>(list_offsets_.size() - 2);
}

}  // namespace millrace::phrases

#include "jobs/screen/verdict.h"

#include <algorithm>
#include <functional>

#include <millrace/screen.h>

#include "jobs/excerpt.h"

namespace millrace::jobs {
namespace {

/// Joins distinct names with commas, up to a size that fits a spreadsheet's cell.
class NameList {
 public:
  /// Returns false if the list is full.
  bool add(std::string_view name) {
    constexpr std::size_t max_size = 30'000;
    if (std::ranges::contains(names_, name)) return true;
    const bool fits =
        names_.size() < VerdictRow::max_name_count && text.size() + name.size() < max_size;
    text.append(names_.empty() ? "" : ",").append(fits ? name : ellipsis);
    names_.push_back(name);
    return fits;
  }

  std::string text;

 private:
  std::vector<std::string_view> names_;
};

}  // namespace

std::string_view join_categories(const Phrases& phrases, std::uint32_t term_id,
                                 std::string& buffer) {
  const std::span<const std::string> categories = phrases.categories(term_id);
  if (categories.size() == 1) return categories.front();
  buffer.clear();
  for (const std::string& category : categories)
    buffer.append(buffer.empty() ? "" : ",").append(category);
  return buffer;
}

void DocumentTerms::clear() {
  entries_.clear();
  next_merge_size_ = min_merge_size;
}

void DocumentTerms::add_hit(std::uint32_t term_id) {
  entries_.push_back({term_id, 1});
  if (entries_.size() < next_merge_size_) return;
  merge_duplicates();
  next_merge_size_ = std::max(next_merge_size_, 2 * entries_.size());
}

void DocumentTerms::finish() {
  merge_duplicates();
  std::ranges::stable_sort(entries_, std::greater(), &Entry::hit_count);
}

std::string DocumentTerms::format_terms(const Phrases& phrases) const {
  NameList list;
  for (const Entry& entry : entries_) {
    if (!list.add(phrases.term(entry.term_id))) break;
  }
  return list.text;
}

std::string DocumentTerms::format_categories(const Phrases& phrases) const {
  NameList list;
  for (const Entry& entry : entries_) {
    for (const std::string& category : phrases.categories(entry.term_id)) {
      if (!list.add(category)) return list.text;
    }
  }
  return list.text;
}

void DocumentTerms::merge_duplicates() {
  std::ranges::sort(entries_, {}, &Entry::term_id);
  std::size_t size = 0;
  for (const Entry entry : entries_) {
    if (size != 0 && entries_[size - 1].term_id == entry.term_id) {
      entries_[size - 1].hit_count += entry.hit_count;
    } else {
      entries_[size++] = entry;
    }
  }
  entries_.resize(size);
}

}  // namespace millrace::jobs

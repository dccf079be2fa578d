#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/phrases.h>

namespace millrace::jobs {

/// Returns the term's categories joined by commas. The result may refer to `buffer`.
std::string_view join_categories(const Phrases& phrases, std::uint32_t term_id,
                                 std::string& buffer);

/// The hits of one document, by term.
class DocumentTerms {
 public:
  struct Entry {
    std::uint32_t term_id;
    std::uint64_t hit_count;
  };

  void clear();
  void add_hit(std::uint32_t term_id);

  /// Sorts by descending hit count. Call it after the last hit, and before the functions below.
  void finish();

  std::span<const Entry> get_entries() const { return entries_; }

  /// Return `VerdictRow::terms` and `VerdictRow::categories`.
  std::string format_terms(const Phrases& phrases) const;
  std::string format_categories(const Phrases& phrases) const;

 private:
  static constexpr std::size_t min_merge_size = 1024;

  void merge_duplicates();

  std::vector<Entry> entries_;
  std::size_t next_merge_size_ = min_merge_size;
};

}  // namespace millrace::jobs

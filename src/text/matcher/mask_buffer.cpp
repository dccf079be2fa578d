#include "text/matcher/mask_buffer.h"

#include <algorithm>
#include <utility>

#include "base/unicode/utf8.h"

namespace millrace::phrases {
namespace {

/// A byte that does not occur in UTF-8.
constexpr char filler_byte = '\xFF';

}  // namespace

void MaskBuffer::reset(PaddedView original) {
  original_ = original;
  aligned_.clear();
}

PaddedView MaskBuffer::start_round() {
  aligned_cursor_ = 0;
  compacted_cursor_ = 0;
  if (aligned_.empty()) return original_;
  compacted_.clear();
  for (std::size_t begin = 0; begin < aligned_.size();) {
    const std::size_t end = std::min(aligned_.find(filler_byte, begin), aligned_.size());
    compacted_.append(aligned_, begin, end - begin);
    begin = aligned_.find_first_not_of(filler_byte, end);
  }
  const std::size_t size = compacted_.size();
  compacted_.append(PaddedView::padding, '\0');
  return {compacted_.data(), size};
}

std::size_t MaskBuffer::mask_range(std::size_t begin, std::size_t end) {
  if (aligned_.empty()) aligned_ = original_;
  const std::size_t original_begin = seek(begin);
  while (compacted_cursor_ < end) {
    char& lead = aligned_[aligned_cursor_++];
    if (lead != '\n' && lead != '\r') lead = '*';
    ++compacted_cursor_;
    for (; aligned_cursor_ < aligned_.size() && is_continuation_byte(original_[aligned_cursor_]);
         ++aligned_cursor_) {
      if (std::exchange(aligned_[aligned_cursor_], filler_byte) != filler_byte) ++compacted_cursor_;
    }
  }
  return original_begin;
}

/// Advances both cursors to `offset` in the current round's text, unless they are already past it.
std::size_t MaskBuffer::seek(std::size_t offset) {
  while (compacted_cursor_ < offset) {
    const auto rest =
        std::string_view(aligned_).substr(aligned_cursor_, offset - compacted_cursor_);
    const std::size_t size = std::min(rest.find(filler_byte), rest.size());
    compacted_cursor_ += size;
    aligned_cursor_ = aligned_.find_first_not_of(filler_byte, aligned_cursor_ + size);
  }
  return aligned_cursor_;
}

std::string_view MaskBuffer::find_masked_run(std::size_t begin, std::size_t end) const {
  if (aligned_.empty()) return original_.substr(end, 0);
  const std::string_view masked = std::string_view(aligned_).substr(0, end);
  std::size_t first = masked.find('*', begin);
  while (first < end && original_[first] == '*') first = masked.find('*', first + 1);
  first = std::min(first, end);
  std::size_t last = first;
  while (last < end && masked[last] != original_[last]) ++last;
  return original_.substr(first, last - first);
}

}  // namespace millrace::phrases
